/* The table of keys that may be heavy, with one slot that two keys contend for.

   Counts are in a Count-Min sketch, here of two rows. The table has a floor that only rises, and
   promises that a key whose acknowledged count is above the floor has a slot. To evict a key, a
   writer marks it as doomed, reads its count again, raises the floor to that, and frees the slot.
   A writer that finds its own key doomed rescues it. How a key's bytes get into a slot is left to
   key-cells.pml.

   BROKEN_OWN_COUNTS       takes its estimate from the results of its own additions.
   BROKEN_NO_RESCUE        leaves its key doomed.
   BROKEN_NO_RESCUE_COUNT  rescues without counting, so a second doom looks like the first.
   BROKEN_STALE_COUNT      does not read the victim's count again after dooming it.
   BROKEN_FREE_FIRST       frees the slot before it raises the floor. */
#define FREE 0
#define WRITING 1
#define LIVE 2
#define DOOMED 3
#define RESCUE 4
#define GENERATION 32
#define state(word) ((word) % RESCUE)
#define generation(word) ((word) / GENERATION)
#define next_generation(word, to) ((generation(word) + 1) * GENERATION + (to))
#define ATTEMPTS 2

byte counter[4] = {1, 1, 0, 0};   /* two rows for each key */
byte acknowledged[2] = {1, 0};
byte floor;
short control = LIVE;
bit resident;                     /* the key in the slot */
byte written;                     /* the generation that wrote it */

#define holds(word, k) (state(word) >= LIVE && written == generation(word) && resident == (k))
#define KEPT(k) (acknowledged[k] <= floor || holds(control, k))

inline change(expected, wanted) {
  atomic {
    changed = control == expected;
    if :: changed -> control = wanted :: else fi;
    assert(KEPT(0) && KEPT(1))
  }
}

inline raise_floor(to) {
  atomic { if :: floor < to -> floor = to :: else fi }
}

inline lower(least, value) {
  least = (value < least -> value : least)
}

inline read_count(k, least) {
  least = counter[2 * k];
  lower(least, counter[2 * k + 1])
}

inline insert() {
  change(seen, next_generation(seen, WRITING));
  if
  :: changed ->
     seen = next_generation(seen, WRITING);
     atomic { if :: control == seen -> resident = key; written = generation(seen) :: else fi }
     change(seen, seen - WRITING + LIVE);
     if :: changed -> goto done :: else fi
  :: else
  fi
}

inline evict() {
  victim = resident;
  read_count(victim, count);
  if
  :: count < estimate ->
     seen = control;
     if :: state(seen) >= LIVE -> change(seen, seen | DOOMED) :: else -> changed = 0 fi;
     if :: !changed -> goto retry :: else -> seen = seen | DOOMED fi;
#ifndef BROKEN_STALE_COUNT
     victim = resident;
     read_count(victim, count);
#endif
     if
     :: count < estimate ->
#ifndef BROKEN_FREE_FIRST
        raise_floor(count);
#endif
        change(seen, next_generation(seen, FREE));
#ifdef BROKEN_FREE_FIRST
        raise_floor(count);
#endif
        goto retry
     :: else
     fi
  :: else
  fi;
  raise_floor(estimate);
  goto done
}

proctype add(bit key; byte weight) {
  byte estimate, count, attempt;
  short seen;
  bit victim, changed;
#ifdef BROKEN_OWN_COUNTS
  atomic { counter[2 * key] = counter[2 * key] + weight; estimate = counter[2 * key] }
  atomic { counter[2 * key + 1] = counter[2 * key + 1] + weight; lower(estimate, counter[2 * key + 1]) }
#else
  counter[2 * key] = counter[2 * key] + weight;
  counter[2 * key + 1] = counter[2 * key + 1] + weight;
#endif

  /* The usual path: a hint leads to the key's slot, and a live key needs no estimate. */
  if
  :: state(control) == LIVE && holds(control, key) -> goto done
  :: true
  fi;

#ifndef BROKEN_OWN_COUNTS
  read_count(key, estimate);
#endif
  if :: estimate <= floor -> goto done :: else fi;
  do
  :: attempt == ATTEMPTS -> raise_floor(estimate); break
  :: else ->
     seen = control;
     if
     :: holds(seen, key) ->
#if defined(BROKEN_NO_RESCUE)
        goto done
#else
        if :: state(seen) == LIVE -> goto done :: else fi;
#ifdef BROKEN_NO_RESCUE_COUNT
        change(seen, seen - DOOMED + LIVE);
#else
        change(seen, seen - DOOMED + LIVE + RESCUE);
#endif
        if :: changed -> goto done :: else fi
#endif
     :: state(seen) < LIVE -> insert()
     :: else -> evict()
     fi;
retry:
     atomic { attempt++; seen = 0; count = 0; victim = 0; changed = 0 }
  od;
done:
  atomic {
    acknowledged[key] = acknowledged[key] + weight;
    assert(KEPT(key));
    estimate = 0; count = 0; attempt = 0; seen = 0; victim = 0; changed = 0
  }
}

/* The newcomer is added twice, and the resident either overtakes it or does not. */
init {
  atomic { run add(1, 2); run add(1, 2); if :: run add(0, 1) :: run add(0, 4) fi }
}
