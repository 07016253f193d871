/**
 * The classes that {@code docs/recipes.md} prints. The tests run them in several processes, and
 * keep the page the same as these files.
 */
package io.shmsketch.examples.recipes;
