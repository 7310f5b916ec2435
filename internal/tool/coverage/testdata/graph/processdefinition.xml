<process-definition name="graph" xmlns="urn:jbpm.org:jpdl-3.2">
  <start-state name="start"><transition to="outer/work"/></start-state>
  <super-state name="outer">
    <task-node name="work">
      <task name="always"/>
      <task name="never"><condition expression="#{false}"/></task>
      <timer name="soon" duedate="1 hour" transition="late"/>
      <timer name="later" duedate="2 hours"/>
      <transition name="done" to="../end"/>
      <transition name="late" to="../end"/>
      <exception-handler><script>x = 1;</script></exception-handler>
    </task-node>
  </super-state>
  <end-state name="end"/>
</process-definition>
