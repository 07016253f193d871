/* The bytes of a heavy hitter's key, in a slot that any writer may take over at any time.

   A writer may seem dead and only be stopped, so it can wake after its slot has gone to another
   key. The slot's control word has a generation, which rises with each owner, and each cell of the
   key carries the generation that wrote it. Here a key is two cells that hold its writer's number.
   A published key must stay whole, and a reader must never get parts of two keys.

   BROKEN_PLAIN_STORE  checks that it owns the slot and then stores, with no compare-and-set.
   BROKEN_CHECK_FIRST  checks that it owns the slot before it loads the cell, and not after.
   BROKEN_TRUST_CELLS  reads cells without checking their generation. */
#define FREE 0
#define WRITING 1
#define LIVE 2
#define generation(word) ((word) / 4)
#define low(word) ((word) % 4)    /* the state of a control word, or the data of a cell */

byte control, cell[2];
byte owner[8];                    /* for the assertions: who wrote each generation */

#define WHOLE(at) (cell[at] == generation(control) * 4 + owner[generation(control)])
#define INTACT (low(control) != LIVE || (WHOLE(0) && WHOLE(1)))

active [3] proctype writer() {
  byte seen, mine, at;
  seen = control;
  atomic {
    if
    :: low(seen) != LIVE && control == seen ->
       mine = (generation(seen) + 1) * 4 + WRITING;
       control = mine;
       owner[generation(mine)] = _pid + 1
    :: else -> goto lost
    fi
  }
  do
  :: at < 2 ->
#ifdef BROKEN_CHECK_FIRST
     if :: control != mine -> goto lost :: else fi;
     seen = cell[at];
#else
     seen = cell[at];
     if :: control != mine -> goto lost :: else fi;
#endif
     atomic {
#ifdef BROKEN_PLAIN_STORE
       seen = cell[at];
#endif
       if :: cell[at] == seen -> cell[at] = generation(mine) * 4 + _pid + 1; at++ :: else fi;
       assert(INTACT)
     }
  :: else -> break
  od;
  atomic { if :: control == mine -> control = mine - WRITING + LIVE :: else fi; assert(INTACT) }
lost:
  skip
}

/* The steps that lead to an eviction are in heavy-hitters.pml. */
active proctype evictor() {
end:
  do
  :: atomic { low(control) == LIVE -> control = (generation(control) + 1) * 4 + FREE }
  od
}

active proctype reader() {
  byte seen, first, second;
  seen = control;
  first = cell[0];
  second = cell[1];
  if
#ifdef BROKEN_TRUST_CELLS
  :: low(seen) == LIVE ->
#else
  :: low(seen) == LIVE && generation(first) == generation(seen) && generation(second) == generation(seen) ->
#endif
     assert(low(first) == owner[generation(seen)] && low(second) == low(first))
  :: else
  fi
}
