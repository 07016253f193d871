/**
 * The classes that {@code docs/recipes.md} prints. The example programs run them in several
 * processes, and a test keeps the page the same as these files.
 */
package io.shmsketch.examples.recipes;
