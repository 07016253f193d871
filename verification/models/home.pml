/* A bucket at home, with three slots and two keys. Two writers put and remove the keys. A writer
   holds the home to write a slot. One that finds it held may wait, or move the bucket to a block,
   and a later update brings it home. Meanwhile a rebuilder retires the table and raises the version.

   A slot here stands for whatever a head's plan can choose: a slot with its tag, or one of a
   counter's twins. A block is modelled as part of its head, since bucket.pml shows that it behaves so.
   Every update begins with a read, so the writers are the readers too. A read that passes its check
   must show the value as it is, and so must the bucket after every step. No update may succeed once the
   version has been raised, and nobody may hold the home when all is done.

   BROKEN_NO_HOLD        two writers may write the same free slot.
   BROKEN_IN_PLACE       a key's new value goes to the slot that has its old one.
   BROKEN_DROP_HELD      an update by another writer clears the bit that says the home is held.
   BROKEN_HOME_IF_HELD   a bucket comes home while a stopped writer still holds it.
   BROKEN_NO_CHECK       the head is not read again after the slot.
   BROKEN_NO_VERSION     a head has only the plan, which comes back.
   BROKEN_LOSER_HOLDS    a holder whose CAS fails does not let go.
   BROKEN_RETIRED_FIRST  a writer looks for retirement before it reads the head, and not after. */
#define UPDATES 3
#define ABSENT 0

/* The head. At home, `where` has each key's slot, from 1. In a block, it has each key's value. */
typedef Head { bit held; bit in_block; byte version; byte where[2] };
Head head;
byte slot[4];
byte value[2], begun, ended;
bit retired, raised;

#define STORED(k) (head.in_block -> head.where[k] : slot[head.where[k]])
#define SOUND (STORED(0) == value[0] && STORED(1) == value[1])
#define CURRENT (head.version == seen.version && head.in_block == seen.in_block \
  && head.where[0] == seen.where[0] && head.where[1] == seen.where[1])
#define SAME (CURRENT && head.held == seen.held)
#define IS_FREE(s) (seen.where[0] != s && seen.where[1] != s)

inline commit(to_block, own, other) {
  head.in_block = to_block; head.where[key] = own; head.where[1 - key] = other;
#ifndef BROKEN_NO_VERSION
  head.version++;
#endif
  value[key] = wanted;
  assert(SOUND && !raised)
}

/* The whole update is this one CAS. Whoever held the home still does. */
inline replace(to_block, own, other) {
  atomic {
    if :: !SAME -> goto again :: else fi;
#ifdef BROKEN_DROP_HELD
    head.held = 0;
#endif
    commit(to_block, own, other)
  }
}

inline hold() {
  atomic {
    if :: !SAME -> goto again :: else fi;
#ifndef BROKEN_NO_HOLD
    head.held = 1; seen.held = 1
#endif
  }
}

inline write(s, what) {
  d_step { slot[s] = what; assert(SOUND) }
}

inline let_go(own, other) {
  if
  :: atomic { SAME -> head.held = 0; commit(0, own, other) }
  :: !SAME ->
#ifndef BROKEN_LOSER_HOLDS
     head.held = 0;
#endif
     goto again
  fi
}

proctype writer() {
  Head seen;
  byte copy[2], wanted, to;
  bit key, live;
  do
  :: atomic {
       begun < UPDATES && !retired -> begun++;
       if :: key = 0 :: key = 1 fi;
       if :: wanted = begun :: wanted = ABSENT fi
     };
again:
#ifdef BROKEN_RETIRED_FIRST
     live = !retired;
#endif
     atomic {
       seen.held = head.held; seen.in_block = head.in_block; seen.version = head.version;
       seen.where[0] = head.where[0]; seen.where[1] = head.where[1];
       copy[0] = 0; copy[1] = 0; to = 0
     };
     copy[0] = (seen.in_block -> seen.where[0] : slot[seen.where[0]]);
     copy[1] = (seen.in_block -> seen.where[1] : slot[seen.where[1]]);
     atomic {
#ifndef BROKEN_NO_CHECK
       if :: !CURRENT -> goto again :: else fi;
#endif
       assert(copy[0] == value[0] && copy[1] == value[1])
     };
#ifndef BROKEN_RETIRED_FIRST
     live = !retired;
#endif
     if
     :: !live
     :: live && !seen.in_block && wanted == ABSENT -> replace(0, 0, seen.where[1 - key])
     :: live && !seen.in_block && wanted != ABSENT && !seen.held ->
        to = (IS_FREE(1) -> 1 : (IS_FREE(2) -> 2 : 3));
#ifdef BROKEN_IN_PLACE
        to = (seen.where[key] != 0 -> seen.where[key] : to);
#endif
        hold();
        write(to, wanted);
        let_go(to, seen.where[1 - key])
     :: live && seen.held -> goto again
     :: live && (seen.held || seen.in_block) -> replace(1, wanted, copy[1 - key])
#ifdef BROKEN_HOME_IF_HELD
     :: live && seen.in_block ->
#else
     :: live && seen.in_block && !seen.held ->
#endif
        hold();
        write(1, copy[1 - key]);
        write(2, wanted);
        let_go((wanted == ABSENT -> 0 : 2), (copy[1 - key] == ABSENT -> 0 : 1))
     fi;
     d_step {
       ended++; assert(ended < begun || !head.held);
       seen.held = 0; seen.in_block = 0; seen.version = 0; seen.where[0] = 0; seen.where[1] = 0;
       copy[0] = 0; copy[1] = 0; to = 0; wanted = 0; key = 0; live = 0
     }
  :: begun == UPDATES || retired -> break
  od
}

proctype rebuilder() {
  retired = 1;
  d_step { head.version++; raised = 1 }
}

init {
  atomic { head.where[0] = 1; slot[1] = 9; value[0] = 9; run writer(); run writer(); run rebuilder() }
}
