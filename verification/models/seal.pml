/* Three writers update a sketch and close it, and the last one out must leave a true seal.

   The seal is a checksum of the body. After the machine restarts it is the only evidence that the
   body is whole, so a sketch that every writer closed must have one that matches. Nobody knows who
   is last, so every writer stamps a seal as it closes, while others may still be writing. The body
   is two words here, and its checksum is the words themselves.

   A writer stores only a checksum that two passes agree on, and then checks it, since the store may
   have landed late, on top of a newer seal. It gives up only when two passes disagree. The body has
   then changed since its last store, so another writer has yet to close.

   BROKEN_NO_CHECK        returns as soon as it has stored a seal.
   BROKEN_FIXED_ATTEMPTS  stores after every pass, and after two stores withdraws its seal. */
#define WRITERS 3
#define NONE 0

byte body[2], seal = NONE;
byte closed;

#define checksum(first, second) (1 + (first) * 8 + (second))

inline compute(sum) {
  sum = body[0];
  sum = checksum(sum, body[1])
}

active [WRITERS] proctype writer() {
  byte found, again, attempt;
  body[0]++;
  body[1]++;
#ifdef BROKEN_FIXED_ATTEMPTS
  again = seal;
  do
  :: compute(found);
     if
     :: found == again -> break
     :: found != again && attempt == 2 -> atomic { if :: seal == again -> seal = NONE :: else fi } break
     :: else -> seal = found; again = found; attempt++
     fi
  od;
#else
  do
  :: compute(found);
     if :: found == seal -> break :: else fi;
     compute(again);
     if :: again != found -> break :: else fi;
     atomic { seal = found; found = 0; again = 0 }
#ifdef BROKEN_NO_CHECK
     break
#endif
  od;
#endif
  atomic {
    closed++;
    assert(closed < WRITERS || seal == checksum(body[0], body[1]));
    found = 0; again = 0; attempt = 0
  }
}
