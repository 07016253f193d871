/* Three processes add segments of different kinds and sizes to a table. A word of the directory says
   where a segment ends, and the segment exists once the sketch's length covers it. file-growth.pml
   covers how the zeros are added. Here that may fail, as on a full disk, and leave the word set.

   All who use a segment must agree on its kind and its end, and it must lie within the file.

   BROKEN_STORE_WORD     the word is set by a store, and not by a CAS from zero.
   BROKEN_OWN_SIZE       a grower that lost the CAS takes the segment for the one that it asked for.
   BROKEN_TRUST_WORD     a segment is used as soon as its word is set.
   BROKEN_STORE_LENGTH   the length is stored, and not only raised. */
#define WORDS 2

byte word[WORDS];               /* where each segment ends; its size stands for its kind too */
byte file, length;
byte used[WORDS];               /* the end that its users have seen */

#define START (known == 0 -> 0 : used[known - 1])

inline use() {
  d_step {
    assert(last <= file && last <= length && (used[known] == 0 || used[known] == last));
    used[known] = last;
    known++;
    last = 0
  }
}

active [3] proctype grower() {
  byte known, last;
  do
  :: known == WORDS -> break
  :: known < WORDS ->
     last = word[known];
     if
#ifdef BROKEN_TRUST_WORD
     :: last != 0 -> use()
#else
     :: last != 0 && last <= length -> use()
#endif
     :: else ->
        d_step {
          last = START + 1 + _pid;
#ifdef BROKEN_STORE_WORD
          word[known] = last
#else
          word[known] = (word[known] == 0 -> last : word[known])
#endif
        };
#ifndef BROKEN_OWN_SIZE
        last = word[known];
#endif
        if
        :: last = 0              /* the disk is full */
        :: file = (file < last -> last : file);
#ifdef BROKEN_STORE_LENGTH
           length = last;
#else
           length = (length < last -> last : length);
#endif
           use()
        fi
     fi
  od
}
