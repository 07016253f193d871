package io.shmsketch.store.internal.handles;

import io.shmsketch.Sketch;
import io.shmsketch.internal.format.StatusWords;
import io.shmsketch.internal.type.Header;
import io.shmsketch.internal.type.SketchCopies;
import io.shmsketch.store.internal.mapping.Claims;
import io.shmsketch.store.internal.mapping.MapMode;
import io.shmsketch.store.internal.mapping.Uninterruptible;
import io.shmsketch.store.internal.naming.Draft;
import io.shmsketch.store.internal.naming.LayerFiles;
import io.shmsketch.store.internal.naming.NamedFile;
import io.shmsketch.store.internal.naming.Naming;
import io.shmsketch.store.internal.naming.Permissions;
import io.shmsketch.store.internal.naming.Turn;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Optional;

/**
 * Replaces a file of an older layout by a copy in the newest, while processes of the older release
 * may be updating it. An ordinary replacement copies first, which would lose their last updates.
 *
 * <ol>
 *   <li>Reserve the space for the copy. A failure or a kill here changes nothing.
 *   <li>Set the migrating word. An older release refuses to open a file that has it, and this one
 *       does not withdraw such a file's claim.
 *   <li>Freeze the file with a claim that names no draft, so that its writers are refused. After a
 *       kill here, readers still read it and the next writable open starts again.
 *   <li>Copy it, and publish the copy if the file is still frozen by the same claim.
 *   <li>Remove the files that the older layout kept beside it. The sweeper does so after a kill.
 * </ol>
 */
final class Migration {
  /** An update that passed its check of the claim just before step 3 has this long to finish. */
  private static final long DRAIN_MILLIS = 100;

  private Migration() {}

  /** Makes one attempt. The caller then opens the name again. */
  static void run(Path name) throws IOException {
    try (Turn turn = Turn.take(name);
        NamedFile old = Naming.open(name, true)) {
      Header header = old.header();
      if (header.isOutdated() && copyAndPublish(old)) {
        LayerFiles.removeAllOf(name, Optional.of(header));
      }
    }
  }

  private static boolean copyAndPublish(NamedFile old) throws IOException {
    Path name = old.name();
    Permissions.requireMayRemove(name);
    Permissions permissions =
        Permissions.of(name).orElseThrow(() -> new NoSuchFileException(name.toString()));
    try (Opened<Sketch> source = Opened.attach(old, MapMode.CONFINED_READ, Sketch.class);
        Draft draft = Draft.create(name, permissions, Claims::newReplacement)) {
      draft.reserve(source.sketch().sizeInBytes());
      long freeze = old.claim() == Claims.LIVE ? Claims.newReplacement() : old.claim();
      old.withHeaderMapped(
          header -> StatusWords.compareAndSet(header, StatusWords.MIGRATING, 0, 1));
      if (!old.changeClaim(freeze)) {
        return false;
      }
      Uninterruptible.sleep(DRAIN_MILLIS);
      draft.copy(source.sketch(), SketchCopies.beginCopy(source.sketch(), source.identity()), true);
      return Naming.publish(draft, current -> current != null && current.claim() == freeze);
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
  }
}
