/* Three processes grow one mapped file, twice each, and write into the new space.

   The extent is the length that the sketch may use, and is a word in the file. A grower appends
   blocks of zeros while the file is too short, maps what exists, and publishes the new extent by
   compare-and-set. A grower that stops after finding the file short acts on that much later. An
   append is then harmless, since the kernel puts it at the end as it is by then.

   BROKEN_SET_LENGTH         sets the file's length, which can cut off a later extent.
   BROKEN_WRITE_AT_POSITION  writes its zeros where the file ended, which can wipe live data.
   BROKEN_PUBLISH_FIRST      publishes the extent before the file is that long. */
#define GROWERS 3
#define STEP 2                  /* blocks from one extent to the next */
#define LIMIT (2 * STEP)

byte length, extent;
byte data, acknowledged;        /* a bit for each block: what it holds, and what it should hold */

/* Touching a mapping past the end of its file would crash the process. */
#define SOUND (extent <= length && data == acknowledged)

inline publish() {
  atomic { if :: extent == wanted - STEP -> extent = wanted :: else fi; assert(SOUND) }
}

active [GROWERS] proctype grower() {
  byte wanted, seen;
  do
  :: wanted = extent + STEP;
     if :: wanted > LIMIT -> break :: else fi;
#ifdef BROKEN_PUBLISH_FIRST
     publish();
#endif
     do
     :: seen = length;
        if :: seen >= wanted -> break :: else fi;
        atomic {
#if defined(BROKEN_SET_LENGTH)
          length = wanted;
          data = data & ((1 << length) - 1);
#elif defined(BROKEN_WRITE_AT_POSITION)
          length = (length > seen -> length : seen + 1);
          data = data & ~(1 << seen);
#else
          length++;
#endif
          /* Each of the other growers can overshoot by one block. */
          assert(SOUND && length < LIMIT + GROWERS)
        }
     od;
     atomic { assert(wanted <= length); seen = 0 }   /* maps the new extent */
     publish();
     atomic { data = data | (1 << (wanted - 1)); acknowledged = acknowledged | (1 << (wanted - 1)) }
  od
}
