/* Three processes add keys that share one bucket, while a fourth freezes the table.

   The bucket has two slots. An adder claims one, writes its key there, and publishes it by a CAS of
   the tags. One that finds no free slot seals the tags and adds to the chains, which growing-chain
   models and which are one atomic step here. A key must be added once, must be found from then on,
   and must not be added after the freeze.

   BROKEN_NO_SEAL        turns to the chains without sealing, so a slot's holder adds the key again.
   BROKEN_BLIND_TAG      sets its tag whatever the tags have become since its search.
   BROKEN_PLAIN_CLAIM    claims by a plain store, so two adders write one slot.
   BROKEN_EARLY_TAG      publishes a slot before it has written the key.
   BROKEN_FREEZE_CHAINS  freezes only the chains. */
#define SEALED 4
#define NO_SLOT 2
#define HOLDS(slot) (((seen >> (slot)) & 1) && keyIn[slot] == key)

byte tags, claims, keyIn[2];    /* The first two have a bit for each slot. */
byte chained, added;            /* These have a bit for each key. */
bool chainsFrozen, frozen;

inline succeed() {
  assert(!((added >> key) & 1) && !frozen);
  added = added | (1 << key)
}

proctype adder(byte adds) {
  byte key, seen, taken, slot = NO_SLOT;
  bool known, found;
  do
  :: adds == 0 -> break
  :: else ->
     atomic { if :: key = 1 :: key = 2 :: key = 3 fi; known = (added >> key) & 1 }
again:
     seen = tags;
     found = HOLDS(0) || HOLDS(1);
     if
     :: found || (seen & SEALED) ->
        if :: slot != NO_SLOT -> claims = claims & ~(1 << slot) :: else fi;
        if :: found -> goto done :: else -> goto chains fi
     :: else -> assert(!known)
     fi;
     do
     :: slot != NO_SLOT -> break
     :: else ->
        taken = claims;
        if
        :: taken >= 2 ->
#ifdef BROKEN_NO_SEAL
           goto chains
#else
           tags = tags | SEALED; goto again
#endif
        :: else ->
           atomic {
             if
#ifndef BROKEN_PLAIN_CLAIM
             :: claims != taken
#endif
             :: else -> slot = taken; claims = taken | (1 << slot)
             fi
           }
#ifndef BROKEN_EARLY_TAG
           if :: slot != NO_SLOT -> keyIn[slot] = key :: else fi
#endif
        fi
     od;
     atomic {
       if
#ifndef BROKEN_BLIND_TAG
       :: tags != seen -> goto again
#endif
       :: else -> tags = tags | (1 << slot); succeed()
       fi
     }
#ifdef BROKEN_EARLY_TAG
     keyIn[slot] = key;
#endif
     goto done;
chains:
     atomic {
       if
       :: (chained >> key) & 1
       :: else ->
          assert(!known);
          if :: chainsFrozen :: else -> chained = chained | (1 << key); succeed() fi
       fi
     }
done:
     atomic { adds--; key = 0; seen = 0; taken = 0; slot = NO_SLOT; known = false; found = false }
  od
}

init {
  atomic { run adder(2); run adder(1); run adder(1) }
  chainsFrozen = true;
#ifndef BROKEN_FREEZE_CHAINS
  tags = tags | SEALED;
#endif
  frozen = true
}
