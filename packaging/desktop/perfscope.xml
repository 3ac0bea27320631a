<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-perf-data">
    <comment>Linux perf recording</comment>
    <icon name="perfscope"/>
    <magic priority="60">
      <match type="string" offset="0" value="PERFILE2"/>
      <match type="string" offset="0" value="2ELIFREP"/>
    </magic>
    <glob pattern="perf.data"/>
    <glob pattern="perf.data.old"/>
    <glob pattern="*.perf.data"/>
  </mime-type>
</mime-info>
