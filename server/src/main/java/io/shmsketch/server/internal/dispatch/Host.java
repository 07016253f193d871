package io.shmsketch.server.internal.dispatch;

import io.shmsketch.server.internal.resp.Bytes;
import java.io.IOException;
import java.util.Map;
import java.util.concurrent.Executor;

/** What commands ask of the server around them. */
public interface Host {
  boolean hasPassword();

  boolean isPassword(Bytes attempt);

  /** Returns the facts that {@code INFO} reports, by section and name. */
  Map<String, Map<String, Object>> info();

  /** Returns the thread on which to {@link #save}. */
  Executor saver();

  /** Makes the store durable. */
  void save() throws IOException;
}
