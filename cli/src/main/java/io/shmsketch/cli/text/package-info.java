/** How numbers and keys are spelled as text, in both directions. Whatever is printed reads back. */
package io.shmsketch.cli.text;
