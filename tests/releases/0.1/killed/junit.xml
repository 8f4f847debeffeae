<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="opsieve fuzz sim" tests="5" failures="1" errors="0" skipped="2" time="4.762">
<testsuite name="opsieve fuzz sim" tests="5" failures="1" errors="0" skipped="2" time="4.762">
<testcase classname="campaign" name="cases" time="4.762"><system-out>1586 cases: 1369 pass, 214 wrong, 3 unstable; 99.5% of elements tight</system-out></testcase>
<testcase classname="findings" name="wrong-groupnormalization-a192bbed" time="0.000"><skipped message="known: only this version"/><system-out>wrong-groupnormalization-a192bbed: GroupNormalization (1 node, 2 input elements, from 204 cases)
  norm-moments: with scale and bias undone, the group that starts at y0[0,0] has the deviation 0; expected 0.99998 ± 2e-06
  equals GroupNormalization with num_groups=2, not 1
  opsieve replay killed/findings/wrong-groupnormalization-a192bbed --target sim --inject clip-after-matmul-add --inject group-norm-one-group
</system-out></testcase>
<testcase classname="findings" name="wrong-clip-3acec368" time="0.000"><skipped message="known: für später"/><system-out>wrong-clip-3acec368: MatMul, Add, Clip (3 nodes, 1 input element, from 27 cases)
  clip-bounds: y0 is 9, above Clip&#39;s max of 6; expected 6 ± 0
  equals Clip without its max; passes with optimizations off, or with the intermediates exposed
  opsieve replay killed/findings/wrong-clip-3acec368 --target sim --inject clip-after-matmul-add --inject group-norm-one-group
</system-out></testcase>
<testcase classname="findings" name="wrong-groupnormalization-119c2611" time="0.000"><failure type="wrong" message="y0[0,0] is 0; expected NaN (1 of 2 elements are wrong)">wrong-groupnormalization-119c2611: GroupNormalization (1 node, 2 input elements)
  reference: y0[0,0] is 0; expected NaN (1 of 2 elements are wrong)
  equals GroupNormalization with num_groups=2, not 1
  opsieve replay killed/findings/wrong-groupnormalization-119c2611 --target sim --inject clip-after-matmul-add --inject group-norm-one-group
</failure></testcase>
<testcase classname="findings" name="wrong-resize-db522b3d" time="0.000"><system-out>fixed: its stored case passes</system-out></testcase>
</testsuite>
</testsuites>
