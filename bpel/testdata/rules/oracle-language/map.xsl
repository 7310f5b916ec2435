<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform" xmlns:ora="http://schemas.oracle.com/xpath/extension" xmlns:own="urn:own">
  <xsl:template match="/">
    <xsl:value-of select="ora:readFile('notes.txt')"/> <!-- want: BR172 -->
    <xsl:value-of select="own:rate()"/> <!-- want: BR172 -->
    <xsl:if test="function-available('own:rate')"><xsl:value-of select="own:rate()"/></xsl:if>
  </xsl:template>
</xsl:stylesheet>
