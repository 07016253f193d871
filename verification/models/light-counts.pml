/* One line of the light counts of heavy hitters, here with two entries for three keys.

   A writer reads the entries one by one, and adds to its key's entry or else takes over the lowest,
   with one compare-and-set. No key may be in two entries, and a key's estimate, which is its entry's
   count or else the lowest, must cover what has been acknowledged for it.

   BROKEN_ANY_VICTIM    takes over the first entry, even if it is not the lowest.
   BROKEN_FRESH_COUNT   starts a new key from zero, and not from the count that it takes over.
   BROKEN_TRUST_LOWEST  lets a reader answer with a lowest entry that it has not read again. */
#define count(word) ((word) / 4)
#define key(word) ((word) % 4)
#define LOWEST (entry[0] <= entry[1] -> entry[0] : entry[1])
#define ESTIMATE(k) count((key(entry[0]) == (k) -> entry[0] : (key(entry[1]) == (k) -> entry[1] : LOWEST)))
#define COVERED(k) (ESTIMATE(k) >= acknowledged[k])

byte entry[2];
byte acknowledged[4];

inline search(k) {
  first = entry[0];
  second = entry[1];
  at = (key(first) == k -> 0 : (key(second) == k || second < first -> 1 : 0))
}

proctype add(byte k, weight) {
  byte first, second, seen;
  bit at;
  do
  :: search(k);
     atomic {
#ifdef BROKEN_ANY_VICTIM
       at = (key(second) == k);
#endif
       seen = (at -> second : first);
       if
       :: entry[at] == seen ->
#ifdef BROKEN_FRESH_COUNT
          seen = (key(seen) == k -> seen : 0);
#endif
          entry[at] = (count(seen) + weight) * 4 + k;
          acknowledged[k] = acknowledged[k] + weight;
          assert(key(entry[0]) != key(entry[1]) && COVERED(1) && COVERED(2) && COVERED(3));
          break
       :: else
       fi
     }
  od
}

proctype estimate(byte k) {
  byte before, first, second, seen;
  bit at;
  before = acknowledged[k];
  do
  :: search(k);
     seen = (at -> second : first);
#ifdef BROKEN_TRUST_LOWEST
     break
#else
     if :: key(seen) == k || entry[at] == seen -> break :: else fi
#endif
  od;
  assert(count(seen) >= before)
}

init {
  atomic { run add(1, 1); run add(2, 3); run add(1, 4); run add(3, 1); run add(3, 2); run estimate(2) }
}
