/* One owner commits a store and resumes it, while it may be killed at any step, and the machine may
   lose its tmpfs or its power. Every resume must give each sketch as of one position, which is no
   earlier than the last commit that returned; after a lost tmpfs or a power loss, than the last one
   that was reported durable.

   The store has two sketches. Each holds the number of records that it has seen, and a commit is
   known by its position. A file that was not forced may be torn by a power loss, which its checksum
   shows. A rename that was not forced may be undone, and a removal may reach the disk at once.

   BROKEN_TRUST_STAGED     resumes a staged commit without checking its files.
   BROKEN_NO_FILE_FORCE    renames a commit on the disk before its files are forced.
   BROKEN_NO_NAME_FORCE    removes the older commit before the new name is forced.
   BROKEN_RESUME_NO_FORCE  has a resume do so, after a kill between the rename and the force.
   BROKEN_UNSTAGE_EARLY    removes the staged commit before the disk has it.
   BROKEN_TRUST_LIVE       keeps both live sketches if the first is as it was committed. */
#define RECORDS 3
#define FAULTS 2
#define SLOTS (RECORDS + 1)
#define NONE 255

byte live[2];
bit staged[SLOTS], stagedWhole[SLOTS];            /* by position */
bit saved[SLOTS], filesForced[SLOTS], nameForced[SLOTS], savedWhole[SLOTS];
byte waiting = NONE;
byte owed, durable;                               /* what callers have been told */
byte faults;
bool up = true;

#define newest(set, result) \
  result = NONE; for (i : 0 .. RECORDS) { if :: set[i] -> result = i :: else fi } i = 0

#define removeOthers(set, kept) \
  atomic { for (i : 0 .. RECORDS) { if :: i != kept -> set[i] = 0 :: else fi } i = 0 }

proctype saver() {
  byte p, i;
  {
end:
    do
    :: atomic { waiting != NONE -> p = waiting; waiting = NONE }
#ifdef BROKEN_UNSTAGE_EARLY
       staged[p] = 0;
#endif
       d_step { savedWhole[p] = stagedWhole[p]; filesForced[p] = 0; nameForced[p] = 0 }
#ifndef BROKEN_NO_FILE_FORCE
       filesForced[p] = 1;
#endif
       saved[p] = 1;
#ifndef BROKEN_NO_NAME_FORCE
       nameForced[p] = 1;
#endif
       removeOthers(saved, p);
       staged[p] = 0;
       durable = p
    od
  } unless { !up }
}

proctype owner() {
  byte position, disk, i, overtaken;
  { atomic { newest(saved, disk); newest(staged, position) }
    assert(disk != NONE && savedWhole[disk]);
    if :: position == NONE || position <= disk -> position = disk :: else fi;
#ifndef BROKEN_TRUST_STAGED
    if :: position != disk && !stagedWhole[position] -> position = disk :: else fi;
#endif
    assert(position == disk || stagedWhole[position]);
#ifndef BROKEN_RESUME_NO_FORCE
    nameForced[disk] = 1;
#endif
    removeOthers(saved, disk);
    if :: position == disk -> staged[disk] = 0 :: else fi;
    removeOthers(staged, position);
#ifdef BROKEN_TRUST_LIVE
    if :: live[0] != position -> live[0] = position; live[1] = position :: else fi;
#else
    live[0] = position;
    live[1] = position;
#endif
    assert(position >= owed && live[0] == position && live[1] == position);
    if :: position != disk -> waiting = position :: else fi;

    do
    :: position < RECORDS ->
       live[0]++; live[1]++; position++;
       d_step { stagedWhole[position] = 1; staged[position] = 1 }
       d_step { overtaken = waiting; waiting = position }
       if :: overtaken != NONE -> staged[overtaken] = 0 :: else fi;
       d_step { owed = position; overtaken = 0 }
    :: else -> break
    od
  } unless { !up }
}

init {
  byte i;
  d_step { saved[0] = 1; savedWhole[0] = 1; filesForced[0] = 1; nameForced[0] = 1 }
  do
  :: atomic { up = true; waiting = NONE; run owner(); run saver() }
     if :: faults < FAULTS -> faults++ :: else -> break fi;
     up = false;
     _nr_pr == 1;
     atomic {
       if
       :: skip                                                     /* only a kill */
       :: owed = durable; live[0] = NONE; live[1] = NONE;          /* the tmpfs is lost */
          for (i : 0 .. RECORDS) { staged[i] = 0 }
       :: owed = durable; live[1] = NONE;                          /* the power is lost */
          for (i : 0 .. RECORDS) {
            if :: staged[i] -> stagedWhole[i] = 0 :: skip fi;
            if :: saved[i] && !filesForced[i] -> savedWhole[i] = 0 :: skip fi;
            if :: saved[i] && !nameForced[i] -> saved[i] = 0 :: nameForced[i] = saved[i] fi
          }
       fi;
       i = 0
     }
  od
}
