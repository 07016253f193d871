/**
 * The commands. {@link io.shmsketch.server.internal.command.CommandTable} declares them all, and
 * each class of the packages below reads the words of one family and calls the library. A command
 * checks its words in the order that Redis does, so that a request with two mistakes gets the same
 * error.
 */
package io.shmsketch.server.internal.command;
