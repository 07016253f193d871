/* Two processes ask for one key's permits while time passes. A permit takes one tick to earn.

   The key's newest record says when its bucket is full again, and expires at a deadline. A grant
   moves that moment by compare-and-set. If it would pass the deadline, the caller closes the word
   and adds a successor. A true bucket runs beside it: a grant must be one that it allows at some
   time during the call, and so must a refusal.

   BROKEN_NO_CLOSE      adds a successor while the old word can still change, and loses a grant.
   BROKEN_NO_SUCCESSOR  lets the moment pass the deadline, so that debt expires with the record.
   BROKEN_STALE_TIME    refuses by a time that others have since left behind. */
#define BURST 2
#define LIFE (2 * BURST)
#define END 5
#define CLOSED 32
#define MAX(a, b) ((a) > (b) -> (a) : (b))

byte time, head, deadline[7], words[7];
byte fullAt;                    /* when the true bucket is full again */
byte latest;                    /* the latest time at which a grant counts as made */

/* A grant counts as made when its caller read the time, or with the grant before it if later. */
inline grant() {
  latest = MAX(latest, now);
  fullAt = MAX(fullAt, latest) + cost;
  assert(fullAt - latest <= BURST)
}

active [2] proctype client() {
  byte left = 2, cost, seen, now, word, wanted;
  do
  :: left == 0 -> break
  :: else ->
     atomic { left--; if :: cost = 1 :: cost = 2 fi }
again:
     atomic { seen = head; now = 0; word = 0; wanted = 0 }
     atomic { now = time; wanted = now + cost }
     if
     :: deadline[seen] <= now
     :: else ->
        atomic {
          word = words[seen];
          wanted = MAX(word % CLOSED, now) + cost;
          /* The true bucket is judged here, and the verdict is used only if the call refuses. */
          if :: wanted - now > BURST && MAX(fullAt, time) + cost - time <= BURST -> word = 255 :: else fi
        }
        if
        :: wanted - now > BURST ->
#ifndef BROKEN_STALE_TIME
           if :: time > now -> goto again :: else fi;
#endif
           assert(word != 255);
           goto done
        :: wanted - now <= BURST && word >= CLOSED
        :: else ->
           atomic {
             if
             :: words[seen] != word -> goto again
#ifdef BROKEN_NO_SUCCESSOR
             :: words[seen] == word -> words[seen] = wanted; grant(); goto done
#else
             :: words[seen] == word && wanted <= deadline[seen] ->
                words[seen] = wanted;
                /* A grant on a record that has expired counts as made before it did, and is paid. */
                if :: head == seen -> grant() :: else -> assert(wanted <= latest) fi;
                goto done
             :: else ->
#ifndef BROKEN_NO_CLOSE
                words[seen] = word + CLOSED
#else
                skip
#endif
#endif
             fi
           }
        fi
     fi;
     atomic {
       if
       :: head == seen -> head++; deadline[head] = now + LIFE; words[head] = wanted; grant()
       :: else -> goto again
       fi
     }
done:
     atomic { cost = 0; seen = 0; now = 0; word = 0; wanted = 0 }
  od
}

active proctype clock() {
  do :: atomic { time < END -> time++ } :: break od
}
