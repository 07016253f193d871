<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.shmsketch</groupId>
  <artifactId>shmsketch-parent</artifactId>
  <version>3.0.0</version>
  <packaging>pom</packaging>

  <name>shmsketch</name>
  <description>Lock-free probabilistic data structures in shared memory for the JVM.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <modules>
    <module>verification/testkit</module>
    <module>offheap-core</module>
    <module>mmap-store</module>
    <module>verification/crash-tests</module>
    <module>server</module>
    <module>cli</module>
    <module>integrations/chronicle</module>
    <module>integrations/micrometer</module>
    <module>integrations/bucket4j</module>
    <module>examples</module>
    <module>benchmarks</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2027-01-01T00:00:00Z</project.build.outputTimestamp>
    <errorprone.options>-Xplugin:ErrorProne -XepDisableWarningsInGeneratedCode -XepExcludedPaths:.*/generated-(test-)?sources/.*</errorprone.options>
    <!-- Without escape analysis, an allocation test cannot pass by the compiler's favour. The export is for Agrona's UnsafeBuffer. -->
    <test.jvm.flags>-XX:-DoEscapeAnalysis --add-exports java.base/jdk.internal.misc=ALL-UNNAMED</test.jvm.flags>
    <maven.install.skip>false</maven.install.skip>
    <test.module.flags/>
    <test.thorough>false</test.thorough>
    <!-- A short test run ends before the optimising compiler pays. The slow profile tests with the JVM's defaults. -->
    <test.quick.flags>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</test.quick.flags>
    <!-- The test JVMs of a module for which the rest of the build waits. -->
    <test.jvms.alone>2</test.jvms.alone>
    <chronicle.flags>--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED --add-exports=java.base/sun.nio.ch=ALL-UNNAMED --add-exports=jdk.unsupported/sun.misc=ALL-UNNAMED --add-opens=java.base/java.lang=ALL-UNNAMED --add-opens=java.base/java.lang.reflect=ALL-UNNAMED --add-opens=java.base/java.io=ALL-UNNAMED --add-opens=java.base/java.nio=ALL-UNNAMED --add-opens=java.base/sun.nio.ch=ALL-UNNAMED -Dchronicle.analytics.disable=true</chronicle.flags>
    <test.excluded.tags>slow,large</test.excluded.tags>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>io.shmsketch</groupId>
        <artifactId>offheap-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.shmsketch</groupId>
        <artifactId>mmap-store</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.shmsketch</groupId>
        <artifactId>server</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>io.shmsketch</groupId>
        <artifactId>testkit</artifactId>
        <version>${project.version}</version>
        <scope>test</scope>
      </dependency>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>5.14.4</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>1.0.1</version>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>3.27.7</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.2.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.11.0</version>
          <executions>
            <!-- For the run scripts of the modules that declare this plugin. -->
            <execution>
              <phase>package</phase>
              <goals>
                <goal>build-classpath</goal>
              </goals>
              <configuration>
                <includeScope>runtime</includeScope>
                <outputFile>${project.build.directory}/classpath</outputFile>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-shade-plugin</artifactId>
          <version>3.6.2</version>
          <configuration>
            <createDependencyReducedPom>false</createDependencyReducedPom>
            <filters>
              <filter>
                <artifact>*:*</artifact>
                <excludes>
                  <exclude>**/module-info.class</exclude>
                  <exclude>META-INF/MANIFEST.MF</exclude>
                  <exclude>META-INF/*.SF</exclude>
                </excludes>
              </filter>
            </filters>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.5.1</version>
          <configuration>
            <archive>
              <manifest>
                <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
              </manifest>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.16.0</version>
          <configuration>
            <!-- By default each string concatenation is linked at its first use, which slows down a short-lived JVM. -->
            <compilerArgument>-XDstringConcat=inline</compilerArgument>
          </configuration>
          <executions>
            <execution>
              <id>default-testCompile</id>
              <configuration>
                <useModulePath>false</useModulePath>
              </configuration>
            </execution>
          </executions>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.6.1</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <argLine>-Dthorough=${test.thorough} ${test.quick.flags} ${test.jvm.flags} ${test.module.flags}</argLine>
            <systemPropertyVariables>
              <child.flags>${test.quick.flags}</child.flags>
            </systemPropertyVariables>
            <excludedGroups>${test.excluded.tags}</excludedGroups>
            <failIfNoSpecifiedTests>false</failIfNoSpecifiedTests>
            <properties>
              <configurationParameters>
                junit.jupiter.execution.timeout.default = 2m
                junit.jupiter.execution.timeout.thread.mode.default = SEPARATE_THREAD
                jqwik.database =
                jqwik.reporting.onlyFailures = true
              </configurationParameters>
            </properties>
          </configuration>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <includes>
                <include>src/**/*.java</include>
              </includes>
              <googleJavaFormat>
                <version>1.28.0</version>
              </googleJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>

    <!-- The sources and Javadoc jars are made just before they are installed, so that "mvn verify" does not wait for them. -->
    <plugins>
      <plugin>
        <artifactId>maven-source-plugin</artifactId>
        <version>3.4.0</version>
        <configuration>
          <skipSource>${maven.install.skip}</skipSource>
        </configuration>
        <executions>
          <execution>
            <phase>install</phase>
            <goals>
              <goal>jar-no-fork</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-javadoc-plugin</artifactId>
        <version>3.12.0</version>
        <configuration>
          <skip>${maven.install.skip}</skip>
          <doclint>all,-missing</doclint>
          <excludePackageNames>*.internal:*.internal.*:io.shmsketch.handle</excludePackageNames>
          <detectOfflineLinks>false</detectOfflineLinks>
          <quiet>true</quiet>
        </configuration>
        <executions>
          <execution>
            <phase>install</phase>
            <goals>
              <goal>jar</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-install-plugin</artifactId>
        <executions>
          <execution>
            <id>default-install</id>
            <phase>none</phase>
          </execution>
          <execution>
            <id>after-the-other-jars</id>
            <goals>
              <goal>install</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The formatter check, Error Prone and NullAway. -->
    <profile>
      <id>checks</id>
      <properties>
        <maven.compiler.failOnWarning>true</maven.compiler.failOnWarning>
      </properties>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <compilerArgs>
                <arg>-Xlint:all,-processing,-exports,-module,-requires-automatic,-requires-transitive-automatic,-try,-classfile,-path</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths combine.children="append">
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>2.42.0</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>0.14.4</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.options} -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.shmsketch -XepOpt:NullAway:ExcludedFieldAnnotations=org.openjdk.jmh.annotations.Param -XepOpt:NullAway:CustomInitializerAnnotations=org.openjdk.jmh.annotations.Setup</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>${errorprone.options} -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Runs the tests, and the JVMs that they start, on an installed JDK 25. -->
    <profile>
      <id>jdk25</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-toolchains-plugin</artifactId>
            <version>3.3.0</version>
            <executions>
              <execution>
                <phase>process-test-classes</phase>
                <goals>
                  <goal>select-jdk-toolchain</goal>
                </goals>
                <configuration>
                  <version>[25,26)</version>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <profile>
      <id>spark</id>
      <modules>
        <module>integrations/spark</module>
      </modules>
    </profile>

    <!-- The Kafka recipe, whose test starts a real broker. -->
    <profile>
      <id>kafka</id>
      <modules>
        <module>integrations/kafka</module>
      </modules>
    </profile>

    <profile>
      <id>jcstress</id>
      <modules>
        <module>verification/jcstress</module>
      </modules>
    </profile>

    <!-- Adds the tests that take seconds, and the repetition that Effort holds back. Racing threads get every core. -->
    <profile>
      <id>slow</id>
      <properties>
        <test.excluded.tags>large</test.excluded.tags>
        <test.thorough>true</test.thorough>
        <test.quick.flags/>
        <test.jvms.alone>1</test.jvms.alone>
      </properties>
    </profile>

    <!-- Only the tests that need gigabytes or minutes. -->
    <profile>
      <id>large</id>
      <properties>
        <groups>large</groups>
        <test.quick.flags/>
        <test.excluded.tags>none</test.excluded.tags>
      </properties>
    </profile>
  </profiles>
</project>
