/* Two processes add keys to a table whose heads grow twice, while a third freezes it.

   Head 0 is level 0. Here each head has two children, so heads 1 and 2 are level 1, and heads 3 to
   6 are level 2. Keys 0 and 1 share a head until level 2, and key 2 parts from them at level 1. An
   adder that finds its head unset seals the parent, and sets the children from the sealed chain.
   A key must be added once, must be found from then on, and must not be added after the freeze.

   BROKEN_NO_SEAL            splits a head without sealing it, so a late adder's key is lost.
   BROKEN_PLAIN_CHILD        sets a child with a plain store, which can undo a later add.
   BROKEN_NO_FALLBACK        takes an unset head for an empty one.
   BROKEN_FREEZE_NEWEST_ONLY seals only the newest level, where a late adder does not look. */
#define HEAD(level, key) ((1 << (level)) - 1 + ((key) >> (2 - (level))))
#define SET 8
#define SEALED 16
#define NEWEST(word) ((word) & 7)

byte top, heads[7], keyOf[4], link[4];
bool levelFrozen, frozen;
byte added;                     /* a bit for each key whose add has succeeded */

/* Published records never change, so a walk is one step. */
inline search(first) {
  p = NEWEST(first);
  do :: p != 0 && keyOf[p] != key -> p = link[p] :: else -> break od;
  found = (p != 0); p = 0
}

inline setChild(child, level) {
  atomic {
    p = NEWEST(word);
    do :: p != 0 && HEAD(level, keyOf[p]) != child -> p = link[p] :: else -> break od;
#ifdef BROKEN_PLAIN_CHILD
    heads[child] = SET | p;
#else
    if :: heads[child] == 0 -> heads[child] = SET | p :: else fi;
#endif
    p = 0
  }
}

/* Splits the key's head at a level. */
inline split(level) {
  atomic {
#ifndef BROKEN_NO_SEAL
    heads[HEAD(level, key)] = heads[HEAD(level, key)] | SEALED;
#endif
    word = heads[HEAD(level, key)];
    if :: !(word & SET) -> assert(levelFrozen); goto done :: else fi
  }
  setChild(2 * HEAD(level, key) + 1, level + 1);
  setChild(2 * HEAD(level, key) + 2, level + 1)
}

proctype adder(byte record, last) {
  byte key, level, at, head, word, p;
  bool found, known;
  do
  :: record > last -> break
  :: else ->
     atomic { if :: key = 0 :: key = 1 :: key = 2 fi; known = (added >> key) & 1 }
again:
     atomic { level = top; at = level; word = 0; head = 0 }
     atomic { head = heads[HEAD(level, key)]; word = head }
#ifndef BROKEN_NO_FALLBACK
     do :: atomic { !(word & SET) -> at--; word = heads[HEAD(at, key)] } :: else -> break od;
#endif
     atomic { search(word); word = 0; at = 0; assert(found || !known) }
     if
     :: found -> goto done
     :: !found && (head & SEALED) ->
        atomic { if :: top == level -> assert(levelFrozen); goto done :: else -> goto again fi }
     :: !found && head == 0 ->
        if :: level == 2 && heads[HEAD(1, key)] == 0 -> split(0) :: else fi;
        split(level - 1);
        goto again
     :: else
     fi;
     atomic {
       if
       :: heads[HEAD(level, key)] == head ->
          keyOf[record] = key; link[record] = NEWEST(head); heads[HEAD(level, key)] = SET | record;
          assert(!((added >> key) & 1) && !frozen);
          added = added | (1 << key)
       :: else -> goto again
       fi
     }
done:
     atomic { record++; key = 0; level = 0; head = 0; word = 0; found = false; known = false }
  od
}

init {
  byte i;
  atomic { heads[0] = SET; run adder(1, 2); run adder(3, 3) }
  do :: atomic { top < 2 -> top++ } :: break od;
  atomic { levelFrozen = true; i = (2 << top) - 1 }
  do
#ifdef BROKEN_FREEZE_NEWEST_ONLY
  :: atomic { i > (1 << top) - 1 -> i--; heads[i] = heads[i] | SEALED }
#else
  :: atomic { i > 0 -> i--; heads[i] = heads[i] | SEALED }
#endif
  :: else -> break
  od;
  frozen = true
}
