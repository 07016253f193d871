/* One region of a SketchMap of windows (Residents, Resident, SharedClock), in whole slices. Two
   writers update the key that has it, and may stop anywhere while time passes. A creator takes the
   region for another key. An update that has returned must keep the region until it has expired,
   and no write of the old key may ever count in the new key's window.
   -DBROKEN_RECORD_FIRST records a new slice before it renews the lease.
   -DBROKEN_CHECK_FIRST checks the lease before it reads the window's time.
   -DBROKEN_OWN_CLOCK moves the reused window to the creator's own clock, which may lag. */
#define LIFE 2
#define FOREVER 255
#define OLD 1
byte clock = 1, recorded = 1, term = OLD, until = 1 + LIFE;
byte written, acknowledged; /* The latest slice of any write of the old key, and of any that returned. */
bool reused;

inline renew() {
  atomic {
    if
    :: term != OLD -> goto lost
    :: else -> until = (until < reading + LIFE -> reading + LIFE : until)
    fi
  }
}

active [2] proctype writer() {
  byte slice, reading;
again:
#ifdef BROKEN_CHECK_FIRST
  if :: term != OLD -> goto lost :: else fi;
  slice = recorded;
#else
  slice = recorded;
  if :: term != OLD -> goto lost :: else fi;
#endif
  reading = clock;
  if
  :: reading > slice ->
#ifndef BROKEN_RECORD_FIRST
     renew();
#endif
     atomic { if :: recorded == slice -> recorded = reading; slice = reading :: else -> goto again fi }
#ifdef BROKEN_RECORD_FIRST
     renew()
#endif
  :: else
  fi;
  atomic {
    written = (written < slice -> slice : written);
    assert(!reused || written + LIFE <= recorded)
  }
  atomic { if :: term == OLD && acknowledged < slice -> acknowledged = slice :: else fi }
lost:
  skip
}

active proctype creator() {
  byte now, seen, own;
  now = clock;
  seen = until;
  if
  :: seen <= now && recorded + LIFE <= now ->
     own = recorded + LIFE;
     atomic {
       if
       :: until == seen -> assert(acknowledged + LIFE <= now); term++; until = FOREVER
       :: else -> goto done
       fi
     }
#ifdef BROKEN_OWN_CLOCK
     now = own;
#endif
     atomic {
       recorded = (recorded < now -> now : recorded);
       reused = true;
       assert(written + LIFE <= recorded)
     }
  :: else
  fi;
done:
  skip
}

active proctype time() {
  do
  :: clock < 7 -> clock++
  :: break
  od
}
