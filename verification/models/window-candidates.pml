/* One slot of a windowed heavy-hitters table, which is reused when the ring of slices comes round.

   Counts and the floor belong to a lap, and read as zero once a later lap has begun, as in
   window-counter.pml. The slot is not cleared. Its key has the stamp of the lap that inserted it,
   and a key with another stamp is not reported and weighs nothing. In the current lap, a key whose
   acknowledged count is above the floor must be in the slot with that lap's stamp. Races within
   one lap are left to heavy-hitters.pml, so a count here is one word and an insert is one step.

   BROKEN_NO_EXPIRY_CHECK  lets an evictor that was stopped for a lap go on.
   BROKEN_CHECK_TOO_EARLY  checks for that before it dooms its victim, and not after.
   BROKEN_NO_STAMP_CHECK   takes its own key from an earlier lap as live. */
#define LAST 2
#define FREE 0
#define LIVE 1
#define DOOMED 2
#define CHANGE 4                  /* every insert, rescue and eviction adds this to the control */
#define state(word) ((word) % CHANGE)
#define changed_to(word, to) ((word) - state(word) + CHANGE + (to))
#define ATTEMPTS 2

byte current = 1;
byte counter[2], acknowledged[2], floor;   /* all of the current lap */
byte control = LIVE;
bit resident;
byte stamp;

#define count_of(k) (lap == current -> counter[k] : 0)
#define weight_of_resident (stamp == lap -> count_of(resident) : 0)
#define KEPT(k) (acknowledged[k] <= floor || (state(control) != FREE && resident == (k) && stamp == current))
#ifdef BROKEN_NO_STAMP_CHECK
#define HOLDS (state(control) != FREE && resident == key)
#else
#define HOLDS (state(control) != FREE && resident == key && stamp == lap)
#endif

inline change(wanted) {
  atomic {
    if :: control == seen -> control = wanted; seen = control :: else -> goto retry fi;
    assert(KEPT(0) && KEPT(1))
  }
}

inline raise_floor(to) {
  atomic { if :: lap == current && floor < to -> floor = to :: else fi }
}

inline stop_if_expired() {
  if :: lap != current -> goto done :: else fi
}

proctype add(bit key; byte weight) {
  byte lap, estimate, count, seen, attempt;
  bit held;
  atomic { lap = current; counter[key] = counter[key] + weight }
  estimate = count_of(key);
  if :: estimate <= (lap == current -> floor : 0) -> goto done :: else fi;
  do
  :: attempt == ATTEMPTS -> raise_floor(estimate); break
  :: else ->
     atomic { seen = control; held = HOLDS }
     if
     :: held ->
        if :: state(seen) == DOOMED -> change(changed_to(seen, LIVE)) :: else fi;
        break
     :: !held && state(seen) == FREE ->
        atomic { change(changed_to(seen, LIVE)); resident = key; stamp = lap }
        break
     :: else ->
#ifdef BROKEN_CHECK_TOO_EARLY
        stop_if_expired();
#endif
        seen = control;
        if :: state(seen) == FREE -> goto retry :: else fi;
        change(seen - state(seen) + DOOMED);
        count = weight_of_resident;
#if !defined(BROKEN_NO_EXPIRY_CHECK) && !defined(BROKEN_CHECK_TOO_EARLY)
        stop_if_expired();
#endif
        if :: count >= estimate -> raise_floor(estimate); break :: else fi;
        raise_floor(count);
        change(changed_to(seen, FREE))
     fi;
retry:
     atomic { attempt++; seen = 0; count = 0; held = 0 }
  od;
done:
  atomic {
    if :: lap == current -> acknowledged[key] = acknowledged[key] + weight :: else fi;
    assert(KEPT(key));
    lap = 0; estimate = 0; count = 0; seen = 0; attempt = 0; held = 0
  }
}

init {
  atomic { run add(1, 2); run add(0, 1); run add(0, 3) }
  atomic { current = LAST; counter[0] = 0; counter[1] = 0; acknowledged[0] = 0; acknowledged[1] = 0; floor = 0 }
}
