/* The shared time of a window (WindowClock), in whole slices, while the system clock ticks and steps
   back once. Two writers call, and a third party's reading is far ahead. The window must never run
   more than a slice ahead of the time that has really passed, or it would expire data early, and it
   must roll again afterwards.
   -DBROKEN_ORDER reads the system clock before the shared words.
   -DBROKEN_TRUST leaves out the check of a reading against the system clock. */
#define STEP 5
byte system = 8, elapsed = 8, epoch = 8, shift, done;

inline now(error) {
  reading = system + error;
  do
  ::
#ifdef BROKEN_ORDER
     time = system;
#endif
     seenShift = shift;
     seenEpoch = epoch;
#ifndef BROKEN_ORDER
     time = system;
#endif
#ifndef BROKEN_TRUST
     if :: reading > time + 1 -> break :: else fi;
#endif
     if
     :: seenEpoch > time + seenShift + 1 ->
        atomic { if :: shift == seenShift -> shift = seenEpoch - time :: else fi }
     :: else ->
        if
        :: reading + seenShift <= seenEpoch -> break
        :: else ->
           atomic {
             if
             :: epoch == seenEpoch -> epoch = reading + seenShift; assert(epoch <= elapsed + 1); break
             :: else
             fi
           }
        fi
     fi
  od;
  atomic { reading = 0; time = 0; seenShift = 0; seenEpoch = 0 }
}

inline tick() { atomic { system++; elapsed++ } }

proctype writer(byte ahead; byte calls) {
  byte reading, time, seenShift, seenEpoch;
  do
  :: calls > 0 -> now(ahead); calls--
  :: else -> break
  od;
  done++
}

init {
  byte reading, time, seenShift, seenEpoch, before;
  atomic { run writer(0, 2); run writer(0, 1); run writer(20, 1) }
  atomic { tick(); tick(); tick() }
  if :: system = system - STEP :: skip fi;
  tick();
  done == 3;
  now(0);
  before = epoch;
  tick();
  tick();
  now(0);
  assert(epoch > before)
}
