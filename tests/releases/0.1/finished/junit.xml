<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="opsieve fuzz sim" tests="4" failures="0" errors="0" skipped="2" time="6.871">
<testsuite name="opsieve fuzz sim" tests="4" failures="0" errors="0" skipped="2" time="6.871">
<testcase classname="campaign" name="cases" time="6.871"><system-out>200 cases: 173 pass, 26 wrong, 1 unstable; 98.8% of elements tight</system-out></testcase>
<testcase classname="findings" name="wrong-groupnormalization-a192bbed" time="0.000"><skipped message="known: only this version"/><system-out>wrong-groupnormalization-a192bbed: GroupNormalization (1 node, 2 input elements, from 24 cases)
  norm-moments: with scale and bias undone, the group that starts at y0[0,0] has the deviation 0; expected 0.99998 ± 2e-06
  equals GroupNormalization with num_groups=2, not 1
  opsieve replay finished/findings/wrong-groupnormalization-a192bbed --target sim --inject clip-after-matmul-add --inject group-norm-one-group
</system-out></testcase>
<testcase classname="findings" name="wrong-clip-3acec368" time="0.000"><skipped message="known: für später"/><system-out>wrong-clip-3acec368: MatMul, Add, Clip (3 nodes, 1 input element, from 3 cases)
  clip-bounds: y0 is 7, above Clip&#39;s max of 6; expected 6 ± 0
  equals Clip without its max; passes with optimizations off, or with the intermediates exposed
  opsieve replay finished/findings/wrong-clip-3acec368 --target sim --inject clip-after-matmul-add --inject group-norm-one-group
</system-out></testcase>
<testcase classname="findings" name="wrong-resize-db522b3d" time="0.000"><system-out>fixed: its stored case passes</system-out></testcase>
</testsuite>
</testsuites>
