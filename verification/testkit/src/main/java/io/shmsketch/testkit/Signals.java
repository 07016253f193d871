package io.shmsketch.testkit;

import static java.nio.charset.StandardCharsets.US_ASCII;

import java.io.EOFException;
import java.io.IOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/** Sends signals through one long-lived shell: starting a process for each would come too late. */
final class Signals {
  private static @Nullable Process shell;

  private Signals() {}

  static synchronized void send(String signal, long pid) throws IOException {
    if (shell == null) {
      shell = new ProcessBuilder("sh").start();
    }
    shell.getOutputStream().write(("kill -" + signal + " " + pid + "; echo\n").getBytes(US_ASCII));
    shell.getOutputStream().flush();
    if (shell.getInputStream().read() < 0) {
      throw new EOFException("the shell has gone");
    }
  }

  static boolean isStopped(long pid) throws IOException {
    if (!Files.isDirectory(Path.of("/proc/self"))) {
      return true;
    }
    try (DirectoryStream<Path> threads =
        Files.newDirectoryStream(Path.of("/proc/" + pid + "/task"))) {
      for (Path thread : threads) {
        String stat = Files.readString(thread.resolve("stat"));
        if (stat.charAt(stat.lastIndexOf(')') + 2) != 'T') {
          return false;
        }
      }
      return true;
    } catch (IOException threadEnded) {
      return false;
    }
  }
}
