/* Two writers add keys to a Stream-Summary, and either may stop for ever at any step. A reader
   looks one key up, and a freezer stops the updates for a resize.

   There is one bucket and two places. They start with the keys 1 and 2, whose counts are at the
   floor, so either can be evicted. Each writer adds 1 to a key of its choice, of which 3 and 4 are
   new. One commit word orders the updates. A new key first reserves it, and another writer may cancel
   the reservation at any time. A link or a key is a tagged word: sequence * 8 + content.

   BROKEN_UNCHECKED_WRITE  writes a record without checking, after the load, that the reservation stands.
   BROKEN_UNCHECKED_HELP   helps without checking, after the loads, that the update is still pending.
   BROKEN_NO_EVICTION      cancels a reservation without taking its place out of the bucket.
   BROKEN_SAME_BUCKET      leaves the bucket's word alone after an eviction further down its chain.
   BROKEN_NO_COMMIT        freezes without the empty commit. */
#define content(word) ((word) % 8)
#define tagged(value) (sequence(view) * 8 + (value))
#define FLOOR 1

/* The commit word. The bits are the lowest of the new total and of the new count. */
#define IDLE 0
#define RESERVED 1
#define HELD_KEY 2
#define NEW_KEY 3
#define word(number, place, state, bits) ((number) * 64 + (bits) * 16 + (place) * 4 + (state))
#define sequence(word) ((word) / 64)
#define placeOf(word) ((word) / 4 % 4)
#define stateOf(word) ((word) % 4)
#define upTo(value, lowest) ((value) + ((value) + (lowest)) % 2)

/* Link 0 is the bucket, and the others are the places' own. */
#define first content(link[0])
#define second (first -> content(link[first]) : 0)
#define holder(k) (first && content(key[first]) == k -> first : \
                  (second && content(key[second]) == k -> second : 0))
#define estimate(k) (holder(k) -> count[holder(k)] : FLOOR)
#define right(k) (holder(k) -> count[holder(k)] == FLOOR + added[k] : added[k] == 0)

short commit;
byte link[3], key[3], count[3], total;
byte added[5], sum; /* what has been committed, by key and in all */
bit retired, frozen;

inline cas(target, expected, wanted) {
  atomic { if :: target == expected -> target = wanted; won = 1 :: else -> won = 0 fi }
}

inline write(target, value) {
  do
  :: seen = target;
#ifndef BROKEN_UNCHECKED_WRITE
     if :: commit != view -> break :: else fi;
#endif
     cas(target, seen, tagged(value));
     if :: won -> break :: else fi
  od;
  seen = 0
}

inline finish() {
  d_step {
    if
    :: commit == view ->
       commit = word(sequence(view), 0, IDLE, 0);
       assert(total == sum && right(1) && right(2) && right(3) && right(4))
    :: else
    fi
  }
}

inline evict() {
  do
  :: at = 0;
     do
     :: atomic {
          seen = link[at];
          if :: content(seen) == placeOf(view) || content(seen) == 0 -> break :: else -> at = content(seen) fi
        }
     od;
     if :: content(seen) == 0 -> break :: else fi;
     next = content(link[placeOf(view)]);
     if :: commit != view -> break :: else fi;
     cas(link[at], seen, tagged(next));
     if :: won -> break :: else fi
  od;
#ifndef BROKEN_SAME_BUCKET
  seen = link[0];
  if :: commit == view -> cas(link[0], seen, tagged(content(seen))) :: else fi;
#endif
  atomic { at = 0; seen = 0; next = 0; won = 0 }
}

inline apply() {
  oldTotal = total;
  oldCount = count[placeOf(view)];
  if
#ifdef BROKEN_UNCHECKED_HELP
  :: true ->
#else
  :: commit == view ->
#endif
     cas(total, oldTotal, upTo(oldTotal, view / 32 % 2));
     cas(count[placeOf(view)], oldCount,
         (stateOf(view) == NEW_KEY -> FLOOR + 1 : upTo(oldCount, view / 16 % 2)));
     if :: stateOf(view) == NEW_KEY -> write(link[0], placeOf(view)) :: else fi;
     finish()
  :: else
  fi;
  d_step { oldTotal = 0; oldCount = 0; won = 0 }
}

proctype writer(byte mine; byte tries) {
  short view;
  byte place, at, seen, next, oldTotal, oldCount;
  bit won;
again:
  view = commit;
  if
  :: stateOf(view) == RESERVED ->
#ifndef BROKEN_NO_EVICTION
     evict();
#endif
     finish();
     goto again
  :: stateOf(view) > RESERVED -> apply(); goto again
  :: else
  fi;
  if :: retired || tries == 0 -> goto finished :: else -> tries-- fi;

  /* The reads before this CAS are one step, since it fails if any update has begun since. */
  atomic {
    if :: commit != view -> goto again :: else fi;
    place = holder(mine);
    if
    :: place ->
       commit = word(sequence(view) + 1, place, HELD_KEY, (total + 1) % 2 * 2 + (count[place] + 1) % 2);
       added[mine]++; sum++; assert(!frozen)
    :: !place && count[1] == FLOOR -> commit = word(sequence(view) + 1, 1, RESERVED, 0)
    :: !place && count[2] == FLOOR -> commit = word(sequence(view) + 1, 2, RESERVED, 0)
    :: else -> goto finished
    fi;
    view = commit; place = 0
  }
  if
  :: stateOf(view) == RESERVED ->
     evict();
     next = first;
     write(link[placeOf(view)], next);
     write(key[placeOf(view)], mine);
     atomic {
       next = 0;
       if :: commit != view -> goto again :: else fi;
       commit = word(sequence(view), placeOf(view), NEW_KEY, (total + 1) % 2 * 2);
       view = commit; added[mine]++; sum++; assert(!frozen)
     }
  :: else
  fi;
  apply();
finished:
}

/* A key that has been in the bucket throughout must be found. */
proctype reader(byte wanted) {
  byte head, at, least, found, hops;
  atomic { least = estimate(wanted); head = link[0]; at = content(head) }
  do
  :: atomic { if :: at == 0 || content(key[at]) == wanted || hops == 3 -> break :: else fi }
     atomic { at = content(link[at]); hops++ }
  od;
  found = (at -> count[at] : FLOOR);
  assert(link[0] != head || (hops < 3 && found >= least && found <= FLOOR + added[wanted]))
}

/* It helps or cancels as a writer does. That is checked above, so here it only waits. */
proctype freezer() {
  retired = 1;
#ifdef BROKEN_NO_COMMIT
  frozen = 1
#else
  atomic { stateOf(commit) == IDLE -> commit = commit + 64; frozen = 1 }
#endif
}

init {
  atomic {
    link[0] = 1; link[1] = 2; key[1] = 1; key[2] = 2; count[1] = FLOOR; count[2] = FLOOR;
    if
    :: run writer(3, 1); if :: run writer(2, 1) :: run writer(3, 1) :: run writer(4, 1) fi
    :: run writer(3, 2); if :: run reader(1) :: run reader(2) :: run freezer() fi
    fi
  }
}
