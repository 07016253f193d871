/* Two writers commit transactions of several words, and either may stop for ever at any step.

   A writer fills a redo log and commits by one compare-and-set of the commit word. The commit is
   then pending until somebody, its owner or a helper, has applied the log to the data. There is one
   log here, so the writers take it from each other. Each word carries a tag that only rises, which
   makes a late compare-and-set fail: a word is tag * 16 + content. A transaction raises both data
   words by its writer's number, so they must always agree with the sum of the commits.

   A third process freezes the data for a resize: it sets the claim, and makes an empty commit. A
   writer checks the claim after it has read the commit word. No commit may follow the freeze.

   BROKEN              lets a helper apply a log without checking, after its loads, that it is
                       still pending.
   BROKEN_EARLY_CHECK  checks the claim before reading the commit word.
   BROKEN_NO_COMMIT    freezes without the empty commit. */
#define content(word) ((word) % 16)
#define tagged(tag, value) ((tag) * 16 + (value))

byte commit;     /* sequence * 2 + pending */
byte control;    /* generation * 2 + busy */
byte entry[2], data[2];
byte sum;        /* what the data should hold */
bit claim, frozen;

inline cas(word, expected, wanted) {
  atomic { if :: word == expected -> word = wanted; won = 1 :: else -> won = 0 fi }
}

/* From values and targets that were all loaded while the commit was current. */
inline apply() {
  cas(data[0], target[0], tagged(view / 2, value[0]));
  cas(data[1], target[1], tagged(view / 2, value[1]));
  atomic {
    if
    :: commit == view -> commit--; assert(content(data[0]) == sum && content(data[1]) == sum)
    :: else
    fi
  }
}

inline settle() {
  do
  :: view = commit;
     if :: view % 2 == 0 -> break :: else fi;
     value[0] = content(entry[0]);
     value[1] = content(entry[1]);
     target[0] = data[0];
     target[1] = data[1];
#ifdef BROKEN
     apply()
#else
     if :: commit == view -> apply() :: else fi
#endif
  od
}

active [2] proctype writer() {
  byte turn, mine, view, done, value[2], target[2], seen[2];
  bit won, taken;
next:
  atomic {
    mine = 0; view = 0; done = 0; won = 0; taken = 0;
    value[0] = 0; value[1] = 0; target[0] = 0; target[1] = 0; seen[0] = 0; seen[1] = 0;
    if :: turn == 2 -> goto finished :: else -> turn++ fi
  }
  atomic { taken = control % 2; control = (control / 2 + 1) * 2 + 1; mine = control }
  do
  :: taken -> settle(); cas(commit, view, view + 2); taken = !won
  :: else -> break
  od;

#ifdef BROKEN_EARLY_CHECK
  if :: claim -> goto finished :: else fi;
  settle();
#else
  settle();
  if :: claim -> goto finished :: else fi;
#endif
  target[0] = data[0];
  target[1] = data[1];
  atomic {
    if :: target[0] / 16 > view / 2 || target[1] / 16 > view / 2 -> goto next :: else fi;
    assert(content(target[0]) == content(target[1]));
    value[0] = content(target[0]) + _pid + 1;
    value[1] = value[0]
  }
  do
  :: done < 2 ->
     seen[0] = entry[0];
     seen[1] = entry[1];
     if :: control != mine -> goto next :: else fi;
     do
     :: done < 2 ->
        cas(entry[done], seen[done], tagged(mine / 2, value[done]));
        if :: won -> done++ :: else -> break fi
     :: else -> break
     od
  :: else -> break
  od;
  atomic {
    if :: commit == view -> commit = view + 3; view = commit; sum = sum + _pid + 1 :: else -> goto next fi;
    assert(!frozen)
  }
  apply();
  cas(control, mine, mine - 1);
  goto next;
finished:
  assert(commit % 2 || (content(data[0]) == sum && content(data[1]) == sum))
}

/* It helps a pending commit as a writer does. That is checked above, so here it only waits. */
active proctype freezer() {
  claim = 1;
#ifdef BROKEN_NO_COMMIT
  frozen = 1
#else
  atomic { commit % 2 == 0 -> commit = commit + 2; frozen = 1 }
#endif
}
