/* A resize under a writer. Two rebuilders each freeze file 0, copy it and publish the copy. Anybody
   may withdraw a freeze at any moment, as a writer does when it takes the rebuilder for dead, so a
   rebuilder that goes on after that is one that was stopped and has woken.

   The file is one word with a version, like a commit word or the head of a bucket. Every update that
   was acknowledged must be in the copy that is published, and a writer must never be refused by a
   file that is live.

   BROKEN_CHECK_FIRST   the writer reads the claim before the word, and not after.
   BROKEN_NO_BUMP       the rebuilder does not change the word's version after it has frozen the file.
   BROKEN_SHARED_TOKEN  every freeze has the same claim, so one can be mistaken for a later one.
   BROKEN_MARK          the rebuilder marks the word as frozen, and a withdrawal clears the mark. */
#define LIVE 0
#define RETIRED 9
#define UPDATES 2

byte claim, version, value;
bit marked;
byte acknowledged, published;

proctype writer() {
  byte seen_version, seen_value;
  bit live;
  do
  :: acknowledged < UPDATES && claim == LIVE ->
#ifdef BROKEN_CHECK_FIRST
     live = (claim == LIVE);
     atomic { seen_version = version; seen_value = value };
#else
     atomic { seen_version = version; seen_value = value };
     live = (claim == LIVE);
#endif
     atomic {
       assert(!marked || claim != LIVE);
       if
       :: live && !marked && version == seen_version ->
          version++;
          value = seen_value + 1;
          acknowledged++;
          assert(claim != RETIRED)
       :: else
       fi
     }
  :: acknowledged == UPDATES || claim == RETIRED -> break
  od
}

proctype rebuilder(byte token) {
  byte copy;
#ifdef BROKEN_SHARED_TOKEN
  token = 1;
#endif
  if
  :: atomic { claim == LIVE -> claim = token };
#ifdef BROKEN_MARK
     marked = 1;
#else
#ifndef BROKEN_NO_BUMP
     version++;
#endif
#endif
     copy = value;
     atomic {
       if
       :: claim == token -> claim = RETIRED; published = copy; assert(published == acknowledged)
       :: else
       fi
     }
  :: claim != LIVE
  fi
}

proctype withdrawer() {
  byte seen;
end:
  do
  :: atomic { claim != LIVE && claim != RETIRED -> seen = claim };
     atomic { if :: claim == seen -> claim = LIVE; marked = 0 :: else fi }
  od
}

init {
  atomic { run writer(); run rebuilder(1); run rebuilder(2); run withdrawer() }
}
