<faultPolicies xmlns="http://schemas.oracle.com/bpel/faultpolicy">
  <faultPolicy id="All">
    <Conditions>
      <faultName>
        <condition>
          <test>$other = 1</test> <!-- want: BR162! -->
          <action ref="java"/>
        </condition>
      </faultName>
    </Conditions>
    <Actions>
      <Action id="java">
        <javaAction className="Handler"/> <!-- want: BR162? -->
      </Action>
      <Action id="unused"><javaAction className="Handler"/></Action>
    </Actions>
  </faultPolicy>
</faultPolicies>
