/* Three processes add one key to a Bloom filter, and at most one may be told that it was new.

   The key has bits in four words, which the filter updates as two pairs. One flag stands for the
   key's bits in a word. An add reads the words, and the last that lacks bits is its decider. It
   fills the words before the decider first, and wins only if it is the one to fill the decider.

   BROKEN_ANY_WORD       wins by filling any word.
   BROKEN_DECIDER_FIRST  fills a pair's later word before its earlier one. */
#define ADDERS 3
#define PRESENT (word[0] && word[1] && word[2] && word[3])

bit word[4];
bit helped;              /* whether other keys have filled any of the words */
byte winners, returned;

/* These reads are plain, so they can happen in either order. */
inline read_pair(at) {
  if
  :: first = word[at]; second = word[at + 1]
  :: second = word[at + 1]; first = word[at]
  fi
}

/* The loop of compare-and-sets, which knows whether it changed the word. */
inline fill(at) {
#ifdef BROKEN_ANY_WORD
  atomic { won = won || !word[at]; word[at] = 1 }
#else
  atomic { won = !word[at]; word[at] = 1 }
#endif
}

inline complete_pair(at) {
  read_pair(at);
#ifdef BROKEN_DECIDER_FIRST
  if :: !second -> fill(at + 1); word[at] = 1 :: else -> won = 0; if :: !first -> fill(at) :: else fi fi
#else
  if :: !first -> fill(at) :: else -> won = 0 fi;
  if :: !second -> fill(at + 1) :: else fi
#endif
}

active [ADDERS] proctype add() {
  bit first, second, upper_decides, won;
  read_pair(2);
  upper_decides = !(first && second);
  complete_pair(0);
  if :: upper_decides -> complete_pair(2) :: else fi;
  atomic {
    winners = winners + won;
    returned++;
    assert(PRESENT && winners <= 1);
    assert(returned < ADDERS || winners == 1 || helped);
    first = 0; second = 0; upper_decides = 0; won = 0
  }
}

/* Other keys can set the same bits. Then the key may be a false positive, and have no winner. */
active proctype other_keys() {
  byte at;
  atomic { select (at : 0 .. 3); word[at] = 1; helped = 1; at = 0 }
}
