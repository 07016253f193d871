/* Four processes add three keys to a fingerprint layer. Each key has one winner, and a key whose
   add has returned is found from then on.

   The keys share a path of two buckets of two slots. Two processes add key 1. Key 2 has the same
   tag, and key 3 another. A key's rest is its number, and its mark goes by its tag. An add sets a
   slot's tag by a CAS of the bucket's head, and then its rest by another CAS, which decides.

   BROKEN_TAG_DECIDES   wins if it set the tag, and stores the rest without a CAS.
   BROKEN_SKIP_UNOWNED  passes a slot that has its tag and no rest yet, as if that were another's.
   BROKEN_NO_MARK       leaves a bucket without marking it.
   BROKEN_PLAIN_HEAD    stores the head without a CAS. */
#define SLOTS 4
#define TAG(key) (key == 3 -> 2 : 1)
/* A head has two tags of two bits, and then two marks. */
#define TAG_IN(word, slot) ((word >> 2 * (slot % 2)) & 3)
#define MARK(key) (8 << TAG(key))
#define HOLDS(slot, key) (TAG_IN(head[slot / 2], slot) == TAG(key) && rest[slot] == key)
#define FOUND(key) (HOLDS(0, key) || HOLDS(1, key) || \
                    ((head[0] & MARK(key)) && (HOLDS(2, key) || HOLDS(3, key))))

byte head[SLOTS / 2];
byte rest[SLOTS];
byte winners[4];

inline set_head(bits) {
#ifdef BROKEN_PLAIN_HEAD
  head[slot / 2] = seen | bits; done = 1
#else
  atomic {
    done = head[slot / 2] == seen;
    if :: done -> head[slot / 2] = seen | bits :: else fi
  }
#endif
}

proctype add(byte key) {
  byte slot, seen, found;
  bit done, tagged;
  do
  :: seen = head[slot / 2];
     tagged = 0;
     if
     :: TAG_IN(seen, slot) == 0 ->
        set_head((TAG(key) << 2 * (slot % 2)));
        if :: done -> tagged = 1 :: else -> goto again fi
     :: TAG_IN(seen, slot) == TAG(key)
     :: else -> goto pass
     fi;
#if defined(BROKEN_TAG_DECIDES)
     if
     :: tagged -> rest[slot] = key; found = 0
     :: else -> found = (rest[slot] == 0 -> key : rest[slot])
     fi;
#elif defined(BROKEN_SKIP_UNOWNED)
     if :: !tagged && rest[slot] == 0 -> goto pass :: else fi;
     atomic { found = rest[slot]; if :: found == 0 -> rest[slot] = key :: else fi }
#else
     atomic { found = rest[slot]; if :: found == 0 -> rest[slot] = key :: else fi }
#endif
     if :: found == 0 || found == key -> break :: else fi;
pass:
#ifndef BROKEN_NO_MARK
     if
     :: slot == 1 ->
        do
        :: seen = head[0]; set_head(MARK(key)); if :: done -> break :: else fi
        od
     :: else
     fi;
#endif
     slot++;
     assert(slot < SLOTS);
again:
     skip
  od;
  atomic {
    winners[key] = winners[key] + (found == 0);
    assert(winners[key] <= 1 && FOUND(key));
    slot = 0; seen = 0; found = 0; done = 0; tagged = 0
  }
}

init {
  atomic { run add(1); run add(1); run add(2); run add(3) }
  _nr_pr == 1;
  assert(winners[1] == 1 && winners[2] == 1 && winners[3] == 1 && FOUND(1) && FOUND(2) && FOUND(3))
}
