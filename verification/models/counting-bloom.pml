/* Three keys come and go in a counting Bloom filter, on the two counters of a key that stays.

   Each counter is in a word of its own, and changes by compare-and-set. One that reaches its
   maximum has lost count, and never changes again. The key that stays must always be found, a
   remove of an added key must succeed, and a counter that has not stuck must end exact.

   BROKEN_PLAIN_STORE  stores a counter that it loaded earlier.
   BROKEN_UNSTICK      lowers a counter that is at its maximum. */
#define MAX 3
#define VISITORS 3

byte counter[2] = 1;
byte finished;

#define raised(value) (value < MAX -> value + 1 : value)
#ifdef BROKEN_UNSTICK
#define lowered(value) (value > 0 -> value - 1 : value)
#else
#define lowered(value) (value > 0 && value < MAX -> value - 1 : value)
#endif
#define EXACT(at) (counter[at] == 1 || counter[at] == MAX)

inline step(at, seen, up) {
  do
  :: atomic {
#ifndef BROKEN_PLAIN_STORE
       counter[at] == seen ->
#endif
       counter[at] = (up -> raised(seen) : lowered(seen));
       assert(counter[at] > 0);
       seen = 0
     }
     break
  :: counter[at] != seen -> seen = counter[at]
  od
}

inline step_both(up) {
  first = counter[0];
  second = counter[1];
  assert(up || (first > 0 && second > 0));
  step(0, first, up);
  step(1, second, up)
}

active [VISITORS] proctype visitor() {
  byte first, second;
  step_both(true);
  step_both(false);
  atomic { finished++; assert(finished < VISITORS || (EXACT(0) && EXACT(1))) }
}
