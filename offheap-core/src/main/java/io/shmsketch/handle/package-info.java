/**
 * The superclass of every structure. It is exported for the JVM's sake, and programs do not name
 * it.
 */
package io.shmsketch.handle;
