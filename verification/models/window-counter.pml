/* One counter of a sliding window, whose word is reused each time the ring of slices comes round.

   Nobody clears an old slice. The word carries the lap of the ring that wrote it, and counts as
   zero in any other lap. A writer that meets another lap checks that its own has not expired, and
   then swaps in its lap and its contribution together. In the current lap, the counter must have
   every add that was acknowledged in that lap.

   BROKEN_NO_EXPIRY_CHECK  lets a writer that was stopped for a lap bring its old lap back.
   BROKEN_CLEAR_THEN_ADD   clears the old lap's count with a store, and then adds. */
#define LAST 3
#define tagged(lap, count) ((lap) * 8 + (count))
#define content(word, lap) ((word) / 8 == (lap) -> (word) % 8 : 0)

byte current = 1, word;
byte acknowledged[LAST + 1];

#define COMPLETE (content(word, current) >= acknowledged[current])

active [3] proctype add() {
  byte mine, seen;
start:
  mine = current;
  do
  :: seen = word;
#ifndef BROKEN_NO_EXPIRY_CHECK
     if :: seen / 8 != mine && current != mine -> goto start :: else fi;
#endif
#ifdef BROKEN_CLEAR_THEN_ADD
     if :: seen / 8 != mine -> seen = tagged(mine, 0); word = seen :: else fi;
#endif
     atomic {
       if :: word == seen -> word = tagged(mine, content(seen, mine) + 1); assert(COMPLETE); break :: else fi
     }
  od;
  atomic {
    if :: current != mine -> goto start :: else fi;
    acknowledged[mine]++;
    assert(COMPLETE)
  }
}

active proctype clock() {
  do
  :: current < LAST -> current++
  :: else -> break
  od
}
