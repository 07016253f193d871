/* A cuckoo filter moves a fingerprint between its two buckets while others read, add and remove it.

   The buckets are called low and high by their index, and each is modelled as the number of copies
   of the fingerprint that it holds. One or two keys with this fingerprint stay throughout. A lookup
   must find one of them, and a snapshot, which reads in the same way, must find them all.

   BROKEN_NO_COUNTER    reads without checking the counter of moves from high to low.
   BROKEN_HIGH_FIRST    reads the high bucket before the low one.
   BROKEN_COUNT_LATE    counts a move only after it has taken the old copy out.
   BROKEN_TAKE_FIRST    takes the old copy out before it puts the new one in.
   BROKEN_NO_UNDO       keeps its new copy although the old one was removed meanwhile.
   BROKEN_REMOVE_ONCE   lets a remove give up without checking the counter. */
#define LOW 0
#define HIGH 1
#define SLOTS 3
#define MOVERS 2

byte copies[2], moves;
byte staying, finished;

/* Each of these is a compare-and-set of one bucket. */
inline put(bucket) {
  atomic { done = copies[bucket] < SLOTS; copies[bucket] = copies[bucket] + done }
}

inline take(bucket) {
  atomic { done = copies[bucket] > 0; copies[bucket] = copies[bucket] - done }
}

inline remove() {
  do
  :: before = moves;
     take(LOW);
     if :: !done -> take(HIGH) :: else fi;
#ifdef BROKEN_REMOVE_ONCE
     break
#else
     if :: done || moves == before -> break :: else fi
#endif
  od;
  atomic { assert(done); before = 0 }
}

inline count_move() {
  if :: from == HIGH -> moves++ :: else fi
}

/* A move is planned from earlier reads, so the fingerprint may have left `from` already. */
proctype mover() {
  byte before, turn;
  bit from, done;
  for (turn : 1 .. 2) {
    if :: from = LOW :: from = HIGH fi;
#ifdef BROKEN_TAKE_FIRST
    take(from);
    if :: done -> count_move(); copies[1 - from]++ :: else fi
#else
    put(1 - from);
    if
    :: done ->
#ifdef BROKEN_COUNT_LATE
       take(from);
       count_move();
#else
       count_move();
       take(from);
#endif
#ifndef BROKEN_NO_UNDO
       if :: !done -> remove() :: else fi
#endif
    :: else
    fi;
#endif
    atomic { from = 0; done = 0 }
  }
  finished++
}

/* Another key with the same fingerprint comes and goes. */
proctype visitor() {
  byte before;
  bit done;
  if :: put(LOW) :: put(HIGH) fi;
  if :: done -> remove() :: else fi;
  finished++
}

proctype reader() {
  byte before, found;
  do
  :: before = moves;
#ifdef BROKEN_HIGH_FIRST
     found = copies[HIGH];
     found = found + copies[LOW];
#else
     found = copies[LOW];
     found = found + copies[HIGH];
#endif
#ifdef BROKEN_NO_COUNTER
     break
#else
     if :: moves == before -> break :: else -> found = 0 fi
#endif
  od;
  atomic { assert(found >= staying); before = 0; found = 0 }
}

init {
  byte low;
  atomic {
    select (staying : 1 .. 2);
    select (low : 0 .. staying);
    copies[LOW] = low;
    copies[HIGH] = staying - low;
    low = 0;
    run mover(); run mover(); run visitor(); run reader()
  }
  finished == MOVERS + 1;
  assert(copies[LOW] + copies[HIGH] == staying)
}
