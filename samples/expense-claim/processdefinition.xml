<?xml version="1.0" encoding="UTF-8"?>
<!-- A claim is approved and its receipts are checked at the same time. A silent manager's task goes to a director. -->
<process-definition name="ExpenseClaim" xmlns="urn:jbpm.org:jpdl-3.2" xmlns:run="urn:bpelrun">

  <swimlane name="employee">
    <assignment actor-id="#{claimant}"/>
  </swimlane>
  <swimlane name="manager">
    <assignment pooled-actors="managers"/>
  </swimlane>
  <swimlane name="director">
    <assignment pooled-actors="directors"/>
  </swimlane>
  <swimlane name="accountant">
    <assignment pooled-actors="accounting"/>
  </swimlane>

  <start-state name="submitted">
    <task name="submit" description="Submit an expense claim">
      <assignment pooled-actors="employees"/>
      <controller>
        <variable name="claimant" access="write,required" run:label="Claimant" run:type="string"/>
        <variable name="amount" access="write,required" run:label="Amount" run:type="number"/>
        <variable name="purpose" access="write" run:label="Purpose" run:type="text"/>
      </controller>
    </task>
    <transition to="checks"/>
  </start-state>

  <fork name="checks">
    <transition name="approval" to="approve"/>
    <transition name="receipts" to="check receipts"/>
  </fork>

  <task-node name="approve" end-tasks="true">
    <task swimlane="manager" description="Approve #{amount} for #{claimant}">
      <controller>
        <variable name="claimant" access="read" run:label="Claimant"/>
        <variable name="amount" access="read" run:label="Amount"/>
        <variable name="purpose" access="read" run:label="Purpose"/>
        <variable name="approved" access="read,write,required" run:label="Do you approve the claim?" run:type="boolean"/>
        <variable name="comment" access="read,write" run:label="Comment" run:type="text"/>
      </controller>
    </task>
    <timer duedate="3 business days" transition="overdue"/>
    <transition name="decided" to="checked"/>
    <transition name="overdue" to="approve late"/>
  </task-node>

  <task-node name="approve late">
    <task swimlane="director" priority="high" description="Approve #{amount} for #{claimant}, which is overdue">
      <controller>
        <variable name="claimant" access="read" run:label="Claimant"/>
        <variable name="amount" access="read" run:label="Amount"/>
        <variable name="purpose" access="read" run:label="Purpose"/>
        <variable name="approved" access="read,write,required" run:label="Do you approve the claim?" run:type="boolean"/>
        <variable name="comment" access="read,write" run:label="Comment" run:type="text"/>
      </controller>
    </task>
    <transition to="checked"/>
  </task-node>

  <task-node name="check receipts">
    <task swimlane="accountant" description="Check the receipts of #{claimant}">
      <controller>
        <variable name="claimant" access="read" run:label="Claimant"/>
        <variable name="amount" access="read" run:label="Amount"/>
        <variable name="purpose" access="read" run:label="Purpose"/>
        <variable name="receipts" access="read" run:label="Receipts added"/>
        <variable name="complete" access="read,write,required" run:label="Are the receipts complete?" run:type="boolean"/>
        <variable name="missing" access="write" run:label="What is missing?" run:type="text"/>
      </controller>
    </task>
    <transition to="checked"/>
  </task-node>

  <join name="checked">
    <transition to="outcome"/>
  </join>

  <decision name="outcome">
    <transition name="refused" to="rejected" condition="#{not approved}"/>
    <transition name="incomplete" to="add receipts" condition="#{not complete}"/>
    <transition name="in order" to="pay"/>
  </decision>

  <task-node name="add receipts">
    <task swimlane="employee" description="Add the missing receipts">
      <controller>
        <variable name="amount" access="read" run:label="Amount"/>
        <variable name="purpose" access="read" run:label="Purpose"/>
        <variable name="missing" access="read" run:label="What is missing"/>
        <variable name="receipts" access="write" run:label="Which receipts have you added?" run:type="text"/>
      </controller>
    </task>
    <transition to="checks"/>
  </task-node>

  <node name="pay">
    <action class="com.example.expenses.Pay">
      <account>travel</account>
    </action>
    <transition to="paid"/>
  </node>

  <end-state name="paid"/>
  <end-state name="rejected"/>

  <!-- Lists call a claim by this value. -->
  <run:search name="claimant">#{claimant}</run:search>

</process-definition>
