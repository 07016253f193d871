package io.shmsketch.store;

import io.shmsketch.store.internal.commit.Stage;
import java.time.Instant;

/** How far a store had committed at one moment. See {@link SketchStore#lastCommit}. */
public final class Commit {
  private final Stage.Commits commits;

  Commit(Stage.Commits commits) {
    this.commits = commits;
  }

  /** Returns the position of the last commit, which is empty before the owner's first. */
  public byte[] position() {
    return commits.last().position().clone();
  }

  /** Returns when the last commit was made. The first resume counts as one. */
  public Instant time() {
    return Instant.ofEpochMilli(commits.last().timeMillis());
  }

  /** Returns when the last commit was made that would survive a power loss. */
  public Instant durableTime() {
    return Instant.ofEpochMilli(commits.durable().timeMillis());
  }
}
