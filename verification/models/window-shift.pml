/* The shared time (SharedClock), in whole ticks, while the system clock ticks and steps back once.
   Two writers and a reader call, and one writer's reading may be far ahead. A reading may be taken
   before the step and used after it. Neither the recorded time nor a query's may ever run more than
   a tick ahead of the time that has really passed, or data would expire early, and time must go on
   afterwards.
   -DBROKEN_ORDER reads the system clock before the shared words.
   -DBROKEN_TRUST leaves out the check of a reading against the system clock.
   -DBROKEN_STALE takes a reading from before the step as it is, in place of the system clock's. */
#define STEP 5
byte system = 8, elapsed = 8, recorded = 8, shift, done;

inline call(error, isUpdate) {
  reading = system + error;
  do
  ::
#ifdef BROKEN_ORDER
     time = system;
#endif
     seenShift = shift;
     seen = recorded;
#ifndef BROKEN_ORDER
     time = system;
#endif
     wanted = reading + seenShift;
#ifndef BROKEN_TRUST
     if
     :: reading > time + 1 && reading > seen + 1 -> break
#ifndef BROKEN_STALE
     :: reading > time + 1 && reading <= seen + 1 -> wanted = time + seenShift
#endif
     :: else
     fi;
#endif
     if
     :: !isUpdate -> assert(wanted <= elapsed + 1); break
     :: isUpdate && seen > time + seenShift + 1 ->
        atomic { if :: shift == seenShift -> shift = seen - time :: else fi }
     :: else ->
        if
        :: wanted <= seen -> break
        :: else ->
           atomic {
             if
             :: recorded == seen -> recorded = wanted; assert(recorded <= elapsed + 1); break
             :: else
             fi
           }
        fi
     fi
  od;
  atomic { reading = 0; time = 0; seenShift = 0; seen = 0; wanted = 0 }
}

inline tick() { atomic { system++; elapsed++ } }

proctype caller(byte ahead; byte calls; bool updates) {
  byte reading, time, seenShift, seen, wanted;
  do
  :: calls > 0 -> call(ahead, updates); calls--
  :: else -> break
  od;
  done++
}

init {
  byte reading, time, seenShift, seen, wanted, before;
  atomic {
    run caller(0, 2, true);
    if :: run caller(0, 1, true) :: run caller(20, 1, true) fi;
    run caller(0, 1, false)
  }
  atomic { tick(); tick(); tick() }
  if :: system = system - STEP :: skip fi;
  tick();
  done == 3;
  call(0, true);
  before = recorded;
  tick();
  tick();
  call(0, true);
  assert(recorded > before)
}
