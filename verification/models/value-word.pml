/* Two processes add to, remove and add again one key, while a third freezes the table and copies it.

   The key's count is a word of its newest record. A word holds only counts of its record's band,
   here 0 and 1 or else 2 and more, and a removed word cannot always be used again. The writer then
   closes the word, and adds a successor by a compare-and-set of the head. Each update must start
   from the true count, and the copy must hold every update that ever succeeds.

   BROKEN_NO_CLOSE     adds a successor while the old word can still change.
   BROKEN_WORDS_FIRST  freezes the word before the head, so a successor can slip in between.
   BROKEN_HEADS_ONLY   freezes only the head. */
#define ABSENT 15
#define CLOSED 16
#define SEALED 8
#define COUNT(word) ((word) & 15)
#define NEWEST(head) ((head) & 7)

byte head, words[7], used;
bool high[7];
byte truth = ABSENT;
bool copied;

inline takeEffect() {
  assert(COUNT(word) == truth && !copied);
  truth = wanted
}

active [2] proctype writer() {
  byte left = 3, seen, word, wanted;
  bool removes;
  do
  :: left == 0 -> break
  :: else ->
     atomic { left--; if :: removes = true :: removes = false fi }
again:
     atomic { seen = head; word = 0; wanted = 0 }
     atomic {
       word = (NEWEST(seen) == 0 -> ABSENT | CLOSED : words[NEWEST(seen)]);
       if :: removes && COUNT(word) == ABSENT -> goto done :: else fi;
       wanted = (removes -> ABSENT : (COUNT(word) == ABSENT -> 1 : COUNT(word) + 1))
     }
     if
     :: word & CLOSED
     :: !(word & CLOSED) && (removes || (wanted >= 2) == high[NEWEST(seen)]) ->
        atomic {
          if
          :: words[NEWEST(seen)] == word -> words[NEWEST(seen)] = wanted; takeEffect(); goto done
          :: else -> goto again
          fi
        }
     :: !(word & CLOSED) && !removes && ((wanted >= 2) != high[NEWEST(seen)] || word == ABSENT) ->
#ifndef BROKEN_NO_CLOSE
        atomic {
          if
          :: words[NEWEST(seen)] == word -> words[NEWEST(seen)] = word | CLOSED
          :: else -> goto again
          fi
        }
#else
        skip
#endif
     fi;
     atomic {
       if
       :: head & SEALED         /* The update is refused. */
       :: head == seen && !(head & SEALED) ->
          used++; words[used] = wanted; high[used] = (wanted >= 2 && !removes); head = used;
          takeEffect()
       :: else -> goto again
       fi
     }
done:
     atomic { seen = 0; word = 0; wanted = 0; removes = false }
  od
}

inline closeWord() {
  newest = NEWEST(head);
  words[newest] = words[newest] | CLOSED
}

active proctype freezer() {
  byte newest;
#if defined(BROKEN_WORDS_FIRST)
  closeWord(); head = head | SEALED;
#elif defined(BROKEN_HEADS_ONLY)
  head = head | SEALED;
#else
  head = head | SEALED; closeWord();
#endif
  atomic { assert(truth == (NEWEST(head) == 0 -> ABSENT : COUNT(words[NEWEST(head)]))); copied = true }
}
