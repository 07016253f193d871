/* A table with one first head gains two levels, so a bucket is split and then so are its children.
   Two writers count in three keys. Each may know of any level, splits a bucket that is above that
   level, and finishes any split that it meets. Meanwhile a rebuilder retires the table, and raises
   the version of each head in turn.

   The heads are numbered from 1, and the children of head h are 2h and 2h + 1. A block is one word
   with two bits for each key. It is kept with its head, since bucket.pml covers reuse, and is
   garbage once it has been freed.

   Every update begins with a read, so the writers are the readers too. A read that passes its check
   must show the key's count as it is then, or an outside value could have been freed. No update may
   succeed once all versions have been raised.

   BROKEN_NO_FREEZE      a bucket is copied to its children while it can still change.
   BROKEN_STORE_CHILD    a child is set by a store, and not by a CAS from zero.
   BROKEN_CHECK_PARENT   a reader of a frozen bucket checks that head, and not the unset child.
   BROKEN_FREE_EARLY     the parent's block is freed when only one child is set.
   BROKEN_ONE_STEP_DOWN  a reader that meets a frozen head takes the child, even if that is frozen too.
   BROKEN_RAISE_UNSET    the rebuilder also raises the version of an unset head.
   BROKEN_RAISE_FIRST    the rebuilder raises only the first level. */
#define UPDATES 2
#define GARBAGE 255

byte version[8], block[8];      /* a version of 0 means that the head is unset */
bit frozen[8], split[8];
byte counts, begun;
bit retired, raised;

#define HEAD(level) (level == 0 -> 1 : (level == 1 -> 2 + (key & 1) : 4 + 2 * (key & 1) + (key >> 1)))
#define COUNT(word) ((word >> 2 * key) & 3)

/* Keys 0 and 2 go to head 2, and from there to heads 4 and 5. Key 1 goes to head 3, and then 6. */
#define KEYS_OF(h) (h == 2 -> 51 : (h == 3 || h == 6 -> 12 : (h == 4 -> 3 : (h == 5 -> 48 : 0))))

inline load(h) {
  from = h; seen = version[h]; seen_frozen = frozen[h]; seen_split = split[h]
}

inline set_child(h) {
  d_step {
    if
#ifndef BROKEN_STORE_CHILD
    :: version[h] != 0
#endif
    :: else -> version[h] = 1; block[h] = copy & KEYS_OF(h); frozen[h] = 0; split[h] = 0
    fi
  }
}

proctype writer() {
  byte key, known, level, from, seen, copy;
  bit seen_frozen, seen_split;
  do
  :: atomic {
       begun < UPDATES && !retired -> begun++;
       if :: key = 0 :: key = 1 :: key = 2 fi;
       if :: known < 2 -> known++ :: known == 0 -> known = 2 :: true fi
     };
again:
     atomic { level = known; copy = 0; load(HEAD(level)) };
     do
     :: d_step { seen == 0 -> level--; load(HEAD(level)) }
     :: seen != 0 -> break
     od;
     do
     :: atomic {
          seen_frozen -> level++;
          if
          :: version[HEAD(level)] == 0 -> assert(!seen_split); break
          :: else ->
             load(HEAD(level));
#ifdef BROKEN_ONE_STEP_DOWN
             seen_frozen = 0; break
#endif
          fi
        }
     :: !seen_frozen -> break
     od;
     copy = block[from];
     atomic {
       if
#if defined(BROKEN_CHECK_PARENT)
       :: seen_frozen && split[from] -> goto again
#else
       :: seen_frozen && version[HEAD(level)] != 0 -> goto again
#endif
#ifdef BROKEN_ONE_STEP_DOWN
       :: !seen_frozen && version[from] != seen -> goto again
#else
       :: !seen_frozen && (version[from] != seen || frozen[from]) -> goto again
#endif
       :: else -> assert(copy != GARBAGE && COUNT(copy) == COUNT(counts))
       fi
     };
     if
     :: seen_frozen || level < known ->
#ifndef BROKEN_NO_FREEZE
        atomic {
          if
          :: seen_frozen
          :: !seen_frozen && version[from] == seen && !frozen[from] -> frozen[from] = 1
          :: else -> goto again
          fi
        };
#endif
        set_child(2 * from);
#ifdef BROKEN_FREE_EARLY
        block[from] = GARBAGE;
#endif
        if :: goto again :: true fi;  /* It may be killed here, and another take its place. */
        set_child(2 * from + 1);
        d_step { frozen[from] = 1; split[from] = 1; version[from] = 1; block[from] = GARBAGE };
        goto again
     :: else
     fi;
     if
     :: retired
     :: !retired ->
        atomic {
          if :: version[from] != seen || frozen[from] -> goto again :: else fi;
          version[from]++;
          block[from] = copy + (1 << 2 * key);
          counts = counts + (1 << 2 * key);
          assert(!raised)
        }
     fi;
     d_step { key = 0; level = 0; from = 0; seen = 0; copy = 0 }
  :: begun == UPDATES || retired -> break
  od
}

proctype rebuilder() {
#ifdef BROKEN_RAISE_FIRST
  byte h = 1;
#else
  byte h = 6;                   /* no key goes to head 7 */
#endif
  retired = 1;
  do
  :: d_step {
       h > 0 ->
#ifdef BROKEN_RAISE_UNSET
       version[h] = version[h] + !frozen[h];
#else
       version[h] = version[h] + (!frozen[h] && version[h] != 0);
#endif
       h--;
       raised = (h == 0)
     }
  :: h == 0 -> break
  od
}

init {
  atomic { version[1] = 1; run writer(); run writer(); run rebuilder() }
}
