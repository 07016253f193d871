/* Who has a file's name. One process replaces or creates the file, one writes a snapshot over it,
   one deletes it, one opens it for writing, and a sweeper clears up; any may stop, and the first
   three may die. Process p's draft is file p, and file 1, an unwritten snapshot, has the name first.

   A file must be retired before it loses the name, or its users would go on updating nothing. A
   snapshot must never displace a file that has taken an update. And a replacement that reports
   success, or whose claim was set, must not be lost to the sweeper.

   BROKEN_TRASH_STAYS    takes over a deleted file without removing its deleter's trash.
   BROKEN_UNCONDITIONAL  completes a snapshot's claim without looking at the old file again.
   BROKEN_SWEEP_FIRST    removes a dead maker's draft without first completing its claim.
   BROKEN_NO_LOCK        takes over a deleted file although its deleter has no trash, and is alive. */
#define NONE 0
#define REPLACER 2
#define SNAPSHOT 3
#define DELETER 4

byte name = 1, claim[4];
bit draft[4], dead[4], trash;
bit locked;              /* held by a deleter that has no trash, from before its claim */
bit written[4];          /* whether a file has been opened for writing */
bit updated[4];          /* whether it has acknowledged an update */

inline rename(to) {
  assert(name == NONE || claim[name] != NONE);
  assert(name == NONE || to != SNAPSHOT || claim[name] != SNAPSHOT || !updated[name]);
  name = to
}

/* Finds the file that has the name, and completes or withdraws any replacement that it meets. */
inline find_current() {
  without_draft = NONE;
  do
  :: file = name;
     seen = claim[file];
     if
     :: seen == NONE || seen == DELETER -> break
     :: seen != NONE && seen == without_draft ->
        atomic { if :: claim[file] == seen -> claim[file] = NONE :: else fi }
     :: else ->
        if
#ifndef BROKEN_UNCONDITIONAL
        :: seen == SNAPSHOT && written[file] -> draft[seen] = 0
#endif
        :: else -> atomic { if :: draft[seen] -> draft[seen] = 0; rename(seen) :: else fi }
        fi;
        without_draft = seen
     fi
  od
}

proctype publish(byte me) {
  byte file, seen, without_draft;
  bit trash_removed;
  draft[me] = 1;
  do
  :: !draft[me] -> break
  :: draft[me] ->
     find_current();
     if
     :: file == NONE ->
        atomic { if :: name == NONE && draft[me] -> name = me; draft[me] = 0 :: else fi }
#ifndef BROKEN_NO_LOCK
     :: file != NONE && seen == DELETER && locked -> break
#endif
     :: seen == DELETER && !trash_removed ->
#ifndef BROKEN_TRASH_STAYS
        trash = 0;
#endif
        trash_removed = 1
     :: file != NONE && seen == NONE && me == SNAPSHOT && written[file] -> draft[me] = 0
     :: else ->
        if
        :: atomic { claim[file] == seen -> claim[file] = me };
           if
           :: break
           :: find_current()
           fi
        :: claim[file] != seen
        fi
     fi
  :: break
  od;
  dead[me] = 1
}

proctype delete() {
  byte file, seen, without_draft;
  if :: trash = 1 :: locked = 1 fi;
  do
  :: find_current();
     atomic { if :: claim[file] == NONE -> claim[file] = DELETER; break :: else fi }
  od;
  atomic { if :: trash || locked -> rename(NONE) :: else fi; locked = 0 }
}

proctype write() {
  byte file = name;
  written[file] = 1;
  if :: claim[file] == NONE -> updated[file] = 1 :: else fi
}

/* A maker's lock on its draft tells the sweeper whether it is dead. */
proctype sweep() {
  byte file, seen, without_draft;
  if
  :: trash = 0
  :: dead[REPLACER] ->
#ifndef BROKEN_SWEEP_FIRST
     find_current();
#endif
     atomic { assert(!draft[REPLACER] || claim[name] != REPLACER); draft[REPLACER] = 0 }
  fi
}

init {
  atomic { run publish(REPLACER); run publish(SNAPSHOT); run delete(); run write(); run sweep() }
}
