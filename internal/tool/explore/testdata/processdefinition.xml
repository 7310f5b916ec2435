<process-definition xmlns="urn:jbpm.org:jpdl-3.2" name="Race">
  <start-state name="start"><transition to="waiting"/></start-state>
  <state name="waiting">
    <timer duedate="1 hour" transition="late"/>
    <transition name="done" to="over"/>
    <transition name="broken" to="over"><script>throw new RuntimeException("broken");</script></transition>
    <transition name="late" to="overdue"/>
  </state>
  <state name="overdue"><transition name="give up" to="over"/></state>
  <end-state name="over"/>
</process-definition>
