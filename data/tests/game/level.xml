<?xml version="1.0" encoding="utf-8"?>
<XnaContent xmlns:Generic="System.Collections.Generic">
  <Asset Type="Game.Level">
    <Title>The Deep</Title>
    <Scores>10 20</Scores>
    <Stars>3</Stars>
    <Entities>
      <Item Type="Game.Monster">
        <Health>1</Health>
        <Name>Eel</Name>
        <!-- MGCB wants an overridden property twice, and keeps the second. -->
        <Health>40</Health>
        <Attacks>
          <Item>
            <Element>Water</Element>
            <Damage><Low>-2</Low><High>300</High></Damage>
          </Item>
        </Attacks>
        <Moves>Swim, Fly</Moves>
      </Item>
      <Item Null="true" />
    </Entities>
    <Limits>
      <Item><Key>depth</Key><Value><Low>0.5</Low><High>90</High></Value></Item>
    </Limits>
    <Anything Type="Game.Range[Game.Element]"><Low>Fire</Low><High>Air</High></Anything>
    <Reward Type="Game.Gold"><Coins>12</Coins></Reward>
    <Numbers Type="Generic:List[int]">1 2 3</Numbers>
    <Weakness>Fire</Weakness>
    <Route>1 2 3 4</Route>
    <Start>#Resource1</Start>
    <Low>1</Low>
    <High>5</High>
    <Hint>Dive</Hint>
    <Hint>Breathe</Hint>
    <Password>kelp</Password>
  </Asset>
  <Resources>
    <Resource ID="#Resource1" Type="Game.Room"><Number>1</Number><Next>#Resource2</Next></Resource>
    <Resource ID="#Resource2" Type="Game.Room"><Number>2</Number><Next>#Resource1</Next></Resource>
  </Resources>
</XnaContent>
