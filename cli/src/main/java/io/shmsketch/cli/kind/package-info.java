/**
 * What the commands mean for each family of sketches. A command asks a sketch's {@code Kind} for an
 * {@code Operation} or a {@code Report}, and never looks at the sketch's class itself.
 */
package io.shmsketch.cli.kind;
