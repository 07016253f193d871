/** Opens an input, and undoes its compression and its encoding. */
package io.shmsketch.cli.input.source;
