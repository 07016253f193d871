/* A line of light counts in a window, here with one entry, which is reused on each lap of the ring.

   The first writer of a lap empties the entry and then records the lap in the line's own word. The
   entry has the lap as a tag. In the current lap it must have every add that was acknowledged in
   that lap, and nothing from another.

   BROKEN_NO_EXPIRY_CHECK  lets a writer that was stopped for a lap go on opening the line.
   BROKEN_PLAIN_WIPE       empties the entry with a store.
   BROKEN_CHECK_FIRST      checks that the line is not open before it loads the word, and not after.
   BROKEN_NO_TAG_CHECK     lets a writer that was stopped for a lap add to the line. */
#define LAST 2
#define tagged(lap, count) ((lap) * 8 + (count))
#define content(word, lap) ((word) / 8 == (lap) -> (word) % 8 : 0)
#define EXACT (acknowledged[current] == 0 || (opened == current && content(entry, current) >= acknowledged[current]))

byte current = 1, opened, entry;
byte acknowledged[LAST + 1];

inline load_and_check(word) {
#ifdef BROKEN_CHECK_FIRST
  if :: opened == mine -> goto count :: else fi;
  seen = word;
#else
  seen = word;
  if :: opened == mine -> goto count :: else fi;
#endif
#ifndef BROKEN_NO_EXPIRY_CHECK
  if :: current != mine -> goto start :: else fi
#endif
}

active [3] proctype add() {
  byte mine, seen;
start:
  mine = current;
  do
  :: load_and_check(entry);
     atomic {
#ifdef BROKEN_PLAIN_WIPE
       seen = entry;
#endif
       if :: entry == seen -> entry = tagged(mine, 0); assert(EXACT); break :: else fi
     }
  od;
  do
  :: load_and_check(opened);
     atomic { if :: opened == seen -> opened = mine; assert(EXACT); break :: else fi }
  od;
count:
  do
  :: seen = entry;
#ifndef BROKEN_NO_TAG_CHECK
     if :: seen / 8 != mine && current != mine -> goto start :: else fi;
#endif
     atomic {
       if :: entry == seen -> entry = tagged(mine, content(seen, mine) + 1); assert(EXACT); break :: else fi
     }
  od;
  atomic {
    if :: current != mine -> goto start :: else fi;
    acknowledged[mine]++;
    assert(EXACT)
  }
}

active proctype clock() {
  current++
}
