/* One key of two words in a windowed Bloom filter: two adds and a touch race while slices turn.
   Nothing expires here, so at most one add may win, and none that began after the touch returned.
   -DBROKEN leaves out the winner's second look at the epoch. */
#define LAST 2
#define HOLDS(g) (word[2 * (g)] && word[2 * (g) + 1])
bit word[2 * (LAST + 1)];
byte epoch, winners, returned;
bit touched;

inline complete(g, won) {
  first = word[2 * g];
  second = word[2 * g + 1];
  won = 0;
  if :: !first -> atomic { won = !word[2 * g]; word[2 * g] = 1 } :: else fi;
  if :: !second -> atomic { won = !word[2 * g + 1]; word[2 * g + 1] = 1 } :: else fi
}

proctype add() {
  byte mine, rival, latest;
  bit first, second, won, late;
  late = touched;
  mine = epoch;
  do
  :: do
     :: rival < mine ->
        first = word[2 * rival];
        if :: first && word[2 * rival + 1] -> won = 0; goto done :: else -> rival++ fi
     :: else -> break
     od;
     complete(mine, won);
#ifdef BROKEN
     break
#else
     latest = epoch;
     if :: !won || latest == mine -> break :: else -> rival = mine + 1; mine = latest fi
#endif
  od;
done:
  atomic { winners = winners + won; assert(winners <= 1 && !(won && late)); returned++ }
}

proctype touch() {
  byte mine;
  bit first, second, won;
  mine = epoch;
  complete(mine, won);
  atomic { touched = 1; returned++ }
}

init {
  atomic { run add(); run add(); run touch() }
  epoch++;
  epoch++;
  returned == 3;
  assert(HOLDS(0) || HOLDS(1) || HOLDS(2))
}
