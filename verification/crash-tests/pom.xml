<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.shmsketch</groupId>
    <artifactId>shmsketch-parent</artifactId>
    <version>3.0.0</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>crash-tests</artifactId>
  <name>shmsketch crash tests</name>
  <description>Real JVMs that share sketches while they are killed and stopped. The benchmarks module runs the same harness as a soak.</description>

  <properties>
    <maven.install.skip>true</maven.install.skip>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.shmsketch</groupId>
      <artifactId>mmap-store</artifactId>
    </dependency>
    <dependency>
      <groupId>io.shmsketch</groupId>
      <artifactId>testkit</artifactId>
      <scope>compile</scope>
    </dependency>
    <dependency>
      <groupId>com.code-intelligence</groupId>
      <artifactId>jazzer</artifactId>
      <version>0.30.0</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
