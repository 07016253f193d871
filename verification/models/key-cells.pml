/* The cells of a heavy hitter's slot, which any writer may take over at any time.

   A writer may seem dead and only be stopped, so it can wake after its slot has gone to another
   key. The slot's control word has a generation, which rises with each owner, and each cell is
   stored under a pad of that generation. Here the pad is a multiple of four that is added, and a key
   is two cells of equal data. Two of the writers have the same key. A published key must stay whole,
   and a reader must never get parts of two keys.

   BROKEN_PLAIN_STORE  checks that it owns the slot and then stores, with no compare-and-set.
   BROKEN_CHECK_FIRST  checks that it owns the slot before it loads the cell, and not after.
   BROKEN_NO_PAD       stores data as it is, so that a cell's old word can come back.
   BROKEN_READ_ONCE    lets a reader trust cells without reading the control word again. */
#define WRITING 1
#define LIVE 2
#define generation(word) ((word) / 4)
#define state(word) ((word) % 4)
#ifdef BROKEN_NO_PAD
#define pad(word) 0
#else
#define pad(word) (generation(word) * 4)
#endif

byte control, cell[2];
byte owner[4];                    /* for the assertions: the key of each generation */

#define WHOLE(at) (cell[at] == pad(control) + owner[generation(control)])
#define INTACT (state(control) != LIVE || (WHOLE(0) && WHOLE(1)))

active [3] proctype writer() {
  byte seen, mine, at, key = _pid % 2 + 1;
  seen = control;
  atomic {
    if
    :: control == seen ->
       mine = (generation(seen) + 1) * 4 + WRITING;
       control = mine;
       owner[generation(mine)] = key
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
       if :: cell[at] == seen -> cell[at] = pad(mine) + key; at++ :: else fi;
       assert(INTACT)
     }
  :: else -> break
  od;
  atomic { if :: control == mine -> control = mine - WRITING + LIVE :: else fi; assert(INTACT) }
lost:
  skip
}

active proctype reader() {
  byte seen, first, second;
  seen = control;
  first = cell[0];
  second = cell[1];
  if
#ifdef BROKEN_READ_ONCE
  :: state(seen) == LIVE ->
#else
  :: state(seen) == LIVE && control == seen ->
#endif
     assert(first == pad(seen) + owner[generation(seen)] && second == first)
  :: else
  fi
}
