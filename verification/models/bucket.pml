/* One bucket of a table, in blocks that are copied on write. Two writers count in its two keys. One
   count is inside the bucket's block, and the other is outside, in both words of a block of its own.
   A block that is freed is the next to be taken, and is written a word at a time.

   Every update begins with a read, so the writers are the readers too. A read that passes its check
   must show the counts as they are, and so must the bucket after every step. When all is done, no
   block has leaked.

   BROKEN_NO_VERSION         a head has only the address, which comes back when the block is reused.
   BROKEN_NO_CHECK           the head is not read again after the bucket's block.
   BROKEN_OUTSIDE_UNCHECKED  the head is not read again after the outside block.
   BROKEN_FREE_FIRST         the old block is freed before the CAS.
   BROKEN_LOSER_KEEPS        a writer whose CAS fails does not free its outside block. */
#define UPDATES 4
#define BLOCKS 6
#define INSIDE 0
#define OUTSIDE 1

byte address = 0, version;      /* the head */
byte first[BLOCKS], second[BLOCKS];
bit taken[BLOCKS];
byte count[2], begun, ended;

/* A bucket's block has the address of the outside block, and then the inside count. */
#define SOUND (taken[address] && taken[first[address]] && second[address] == count[INSIDE] \
  && first[first[address]] == count[OUTSIDE] && second[first[address]] == count[OUTSIDE])
#define CURRENT (address == seen && version == seen_version)

inline write(block, one, other) {
  d_step { block = 0; do :: taken[block] -> block++ :: else -> break od; taken[block] = 1 };
  d_step { first[block] = one; assert(SOUND) };
  d_step { second[block] = other; assert(SOUND) }
}

/* What a free block holds is garbage, so it may as well always be the same. */
inline free(block) {
  d_step { assert(taken[block]); taken[block] = 0; first[block] = 0; second[block] = 0; assert(SOUND) }
}

proctype writer() {
  byte seen, seen_version, outside, inside, one, other, own, own_outside;
  bit key;
  do
  :: atomic { begun < UPDATES -> begun++; if :: key = INSIDE :: key = OUTSIDE fi };
again:
     atomic {
       seen = address; seen_version = version;
       outside = 0; inside = 0; one = 0; other = 0; own = 0; own_outside = 0
     };
     outside = first[seen];
     inside = second[seen];
     atomic {
#ifndef BROKEN_NO_CHECK
       if :: !CURRENT -> goto again :: else fi;
#endif
       assert(inside == count[INSIDE] && outside == first[address])
     };
     if
     :: key == OUTSIDE ->
        one = first[outside];
        other = second[outside];
        atomic {
#ifndef BROKEN_OUTSIDE_UNCHECKED
          if :: !CURRENT -> goto again :: else fi;
#endif
          assert(one == count[OUTSIDE] && other == one)
        };
        write(own_outside, one + 1, one + 1);
        write(own, own_outside, inside)
     :: else -> write(own, outside, inside + 1)
     fi;
#ifdef BROKEN_FREE_FIRST
     free(seen);
#endif
     if
     :: atomic {
          CURRENT -> address = own;
#ifndef BROKEN_NO_VERSION
          version++;
#endif
          count[key]++;
          assert(SOUND)
        };
        free(seen);
        if :: key == OUTSIDE -> free(outside) :: else fi
     :: !CURRENT ->
        free(own);
#ifndef BROKEN_LOSER_KEEPS
        if :: key == OUTSIDE -> free(own_outside) :: else fi;
#endif
        goto again
     fi;
     atomic {
       seen = 0; seen_version = 0; outside = 0; inside = 0; one = 0; other = 0; own = 0; own_outside = 0;
       key = 0; ended++;
       assert(ended < begun || taken[0] + taken[1] + taken[2] + taken[3] + taken[4] + taken[5] == 2)
     }
  :: begun == UPDATES -> break
  od
}

init {
  atomic {
    count[INSIDE] = 10; count[OUTSIDE] = 20;
    taken[0] = 1; first[0] = 1; second[0] = 10;
    taken[1] = 1; first[1] = 20; second[1] = 20;
    run writer(); run writer()
  }
}
