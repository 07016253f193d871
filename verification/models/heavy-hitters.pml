/* One slot of heavy hitters, which two keys contend for, with their light counts and the floor.

   A key is counted in the slot while it holds that, and otherwise as light. To evict a key, a writer
   freezes its count, raises the floor, adds the count to the light ones, and takes the slot. Anybody
   may do that for a frozen slot. A reader looks at the slot, the floor and the light count, and must
   find all that was acknowledged before it began. The slot's count must be its key's own. Filling
   a slot is left to key-cells.pml, and the light counts to light-counts.pml.

   BROKEN_NO_FREEZE    moves a count that adds can still raise.
   BROKEN_TAKE_FIRST   takes the slot before it has moved the count.
   BROKEN_NO_FLOOR     adds to a light count without raising the floor.
   BROKEN_LIGHT_FIRST  lets a reader look at the light count before the slot. */
byte generation, count = 1;
bit resident, frozen;
byte light[2], floor;
byte acknowledged[2] = {1, 0};
byte begun[2] = {1, 0};

inline add_light(k, amount) {
  do
  :: atomic {
#ifdef BROKEN_NO_FLOOR
       light[k] = light[k] + amount; break
#else
       if
       :: light[k] + amount <= floor -> light[k] = light[k] + amount; break
       :: else -> floor = light[k] + amount
       fi
#endif
     }
  od
}

inline take() {
  atomic {
    if
    :: generation == mine -> generation++; resident = key; count = weight; frozen = 0; counted = 1
    :: else
    fi
  }
}

proctype add(bit key; byte weight) {
  byte mine, seen;
  bit holder, was_frozen, counted;
  begun[key] = begun[key] + weight;
  do
  :: counted -> break
  :: else ->
     atomic { mine = generation; holder = resident; seen = count; was_frozen = frozen }
     if
     :: holder == key && !was_frozen ->
        atomic {
          if :: generation == mine && count == seen && !frozen -> count = seen + weight; counted = 1 :: else fi
        }
     :: holder != key || was_frozen -> add_light(key, weight); counted = 1
     :: holder != key || was_frozen ->
#ifdef BROKEN_NO_FREEZE
        was_frozen = 1;
#else
        atomic { if :: generation == mine && count == seen -> frozen = 1; was_frozen = 1 :: else fi }
#endif
        if
        :: was_frozen ->
#ifdef BROKEN_TAKE_FIRST
           take(); add_light(holder, seen)
#else
           add_light(holder, seen); take()
#endif
        :: else
        fi
     fi
  od;
  atomic { acknowledged[key] = acknowledged[key] + weight; assert(count <= begun[resident]) }
}

proctype estimate(bit key) {
  byte before, held, limit, outside;
  before = acknowledged[key];
#ifdef BROKEN_LIGHT_FIRST
  limit = floor;
  outside = light[key];
  held = (resident == key -> count : 0);
#else
  held = (resident == key -> count : 0);
  limit = floor;
  outside = light[key];
#endif
  assert(held + (outside < limit -> outside : limit) >= before)
}

init {
  atomic { run add(1, 2); run add(1, 2); run add(0, 4); if :: run estimate(0) :: run estimate(1) fi }
}
