/* Three processes add one key to a growing Bloom filter, and exactly one is told that it was new.

   The filter is a stack of layers, and keys go into the top one. Other keys fill the layers
   meanwhile, so the racers may disagree about which is the top. A layer is one flag here, since
   bloom-add.pml and fingerprint-layer.pml show that it has one winner. The winner reads the top
   again. If the filter has grown, it looks in the layers between, and must win the new top too.

   BROKEN_NO_SECOND_LOOK  returns as soon as it wins a layer.
   BROKEN_SKIP_BETWEEN    goes straight on to the new top.
   BROKEN_SKIP_FULL       does not look in a full layer again after growing past it. */
#define ADDERS 3
#define LAST 3

bit holds[LAST + 1];
byte top;
byte filled;     /* the layers below this are full */
byte winners, returned;

active [ADDERS] proctype add() {
  byte mine, checked, layer;
  bit won;
  do
  :: mine = top;
     layer = mine;
     do
     :: layer > checked -> layer--; if :: holds[layer] -> won = 0; goto done :: else fi
     :: else -> break
     od;
     if
     :: mine < filled ->
        if :: holds[mine] -> won = 0; goto done :: else fi;
        atomic { if :: top == mine -> top++ :: else fi }
#ifdef BROKEN_SKIP_FULL
        checked = mine + 1
#else
        checked = mine
#endif
     :: mine >= filled || won ->   /* a winner may enter even a full layer */
        atomic { won = !holds[mine]; holds[mine] = 1 }
#ifdef BROKEN_NO_SECOND_LOOK
        goto done;
#endif
        if :: !won || top == mine -> goto done :: else fi;
#ifdef BROKEN_SKIP_BETWEEN
        checked = top
#else
        checked = mine + 1
#endif
     fi
  od;
done:
  atomic {
    winners = winners + won;
    returned++;
    assert(winners <= 1 && (returned < ADDERS || winners == 1));
    mine = 0; checked = 0; layer = 0; won = 0
  }
}

active proctype other_keys() {
end:
  do
  :: atomic { filled == top && filled < LAST -> filled++ }
  :: atomic { top < filled -> top++ }
  od
}
