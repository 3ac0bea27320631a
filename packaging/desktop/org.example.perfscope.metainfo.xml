<?xml version="1.0" encoding="UTF-8"?>
<!-- AppStream requires a domain for the id and the home page. The project has none, so both use
     one that is reserved for examples. -->
<component type="desktop-application">
  <id>org.example.perfscope</id>
  <name>perfscope</name>
  <summary>See why a program was slow, from a Linux perf recording</summary>
  <metadata_license>CC0-1.0</metadata_license>
  <project_license>GPL-3.0-or-later</project_license>
  <description>
    <p>
      A viewer for the perf.data files of Linux perf. It shows on one timeline what a program ran,
      what it waited for, which memory stalled it, and when the hypervisor took its CPU away.
    </p>
    <ul>
      <li>Flame graph, call trees, source and disassembly, with comparison to a baseline</li>
      <li>Off-CPU time, memory accesses and the POWER dispatch log</li>
      <li>Recording with presets, and export to pprof, Perfetto, folded stacks and SVG</li>
    </ul>
  </description>
  <url type="homepage">https://example.org/perfscope</url>
  <launchable type="desktop-id">perfscope.desktop</launchable>
  <provides>
    <binary>perfscope</binary>
    <mediatype>application/x-perf-data</mediatype>
  </provides>
  <content_rating type="oars-1.1"/>
  <releases>
    <release version="0.1.0" date="2027-01-04"/>
  </releases>
</component>
