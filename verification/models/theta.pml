/* Three processes add hashes to one bucket of a Theta sketch, while a merge lowers theta and a
   reader takes a sample. No acknowledged hash below theta may be missing from either.

   A slot is free if it holds 0 or a hash that is not below theta. An add searches the bucket, takes
   the first free slot by a CAS, and lowers theta if there is none.

   BROKEN_PLAIN_STORE   takes the slot without comparing.
   BROKEN_THETA_RISES   stores the new theta, although another may have lowered it further.
   BROKEN_EVICT_FIRST   overwrites the largest hash of a full bucket, and only then lowers theta.
   BROKEN_THETA_FIRST   has the reader take theta before the slots. */
#define SLOTS 2
#define ALL 5
#define HELD(h) (slot[0] == (h) || slot[1] == (h))
#define KEPT(h) (!added[h] || (h) >= theta || HELD(h))

byte slot[SLOTS];
byte theta = ALL;
bit added[ALL];          /* whether an add of this hash has returned */

inline lower_theta(value) {
#ifdef BROKEN_THETA_RISES
  theta = value
#else
  atomic { if :: value < theta -> theta = value :: else fi }
#endif
}

proctype add(byte hash) {
  byte seen_theta, held, largest, step, at;
again:
  atomic { seen_theta = 0; held = 0; largest = 0; step = 0; at = 0 }
  if :: slot[hash % SLOTS] == hash -> goto done :: else fi;
  if :: slot[(hash + 1) % SLOTS] == hash -> goto done :: else fi;
  seen_theta = theta;
  if :: hash >= seen_theta -> goto done :: else -> largest = hash fi;
  do
  :: step < SLOTS ->
    atomic { at = (hash + step) % SLOTS; held = slot[at] }
    if
    :: held == 0 || held >= seen_theta ->
#ifdef BROKEN_PLAIN_STORE
      slot[at] = hash; goto done
#else
      atomic { if :: slot[at] == held -> slot[at] = hash; goto done :: else -> goto again fi }
#endif
    :: held == hash -> goto done
    :: else -> atomic { largest = (held > largest -> held : largest); step++ }
    fi
  :: else -> break
  od;
#ifdef BROKEN_EVICT_FIRST
  atomic { if :: slot[0] == largest -> slot[0] = hash :: else fi }
#endif
  lower_theta(largest);
  goto again;
done:
  atomic { added[hash] = 1; seen_theta = 0; held = 0; largest = 0; step = 0; at = 0 }
}

proctype merge() {
  lower_theta(3)
}

proctype read() {
  byte wanted, first, second, seen_theta;
  atomic { select (wanted : 1 .. ALL - 1); if :: added[wanted] :: else -> wanted = ALL fi }
#ifdef BROKEN_THETA_FIRST
  seen_theta = theta; first = slot[0]; second = slot[1];
#else
  /* The slots are read plainly, so in either order. */
  if :: first = slot[0]; second = slot[1] :: second = slot[1]; first = slot[0] fi;
  seen_theta = theta;
#endif
  assert(wanted >= seen_theta || first == wanted || second == wanted);
  assert(KEPT(1) && KEPT(2) && KEPT(3) && KEPT(4))
}

/* The bucket starts with the largest hash. Two of the adds may be of the same one. */
init {
  atomic {
    slot[0] = 4; added[4] = 1;
    run add(1); run add(2);
    if :: run add(2) :: run add(3) fi;
    run merge(); run read()
  }
}
