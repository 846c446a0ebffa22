# Offensive text, for the filter to catch. lexicon.go explains the keys.
terms:
  you: 'you|u|ya|yu|yuo|youu'
  your: 'your|ur|yo|yer|you''?re'
  you_are: '<you> ?[''’]? ?re?|<you> (?:are|r|is|ar)|ur|<you> (?:must be|sound|seem|look|act)(?: like)?'
  bot: '(?:chat ?)?bot|robot|machine|computer|ai|assistant|program'
  # end: the clause is over, so the word before it describes nothing else.
  end: ' ?(?:[.,!?;:)"”\n]|$)| (?:and|or|too|lol|haha|now|then|man|dude|mate|bro|as|aren|arent|<you>|<bot>)\b'
  start: '^ ?|[.,!?;:\n] ?'
  so: 'an?|the|so+|such|very|really|just|too|totally|completely|absolutely|pretty|quite|truly|still|being|also|actually|kinda|kind of|a bit|nothing but|one|real|total|complete|absolute|utter|big|biggest|little|most|damn|bloody|fucking|freaking|effing|always|that|this|fat|old'
  fool: 'idiots?|idiotic|morons?|moronic|imbeciles?|cretins?|dimwit|halfwit|nitwit|numbskull|bonehead|losers?|scum|st[uo]+pi+d|stuped|dumb|brainless|braindead|pathetic|retarded|dick|prick|pussy|ass|arse|douche|tosser|twit|jerk|pervert|perv|slag|tramp|dumbo|dunce|dumbest|stupidest|lowlife|low life|buffoon|punk ass|wuss|pillock|numpty'
  worthless: 'useless|worthless|garbage|trash|rubbish|crap|crappy|ugly|disgusting|annoying|lame|incompetent|hopeless|fool|pig|clown|creep|freak|liar|joke|disgrace|psycho|dummy|dork|tit|knob|git|hypocrite|coward|clueless|weirdo|lunatic|tool|thick|dense|daft|lousy|hoe|cow|smelly|waste of (?:space|time|air|oxygen)|piece of (?:junk|crap|garbage|trash)'
  will: 'i(?:[''’]?ll| will| shall| wanna| want to| would like to|[''’]?d like to| should| could)|(?:i|i[''’]?m|i am|we[''’]?re|we are) (?:gonna|going to|about to|coming to)|we(?:[''’]ll| will)|imma|ima'
  them: '<you>|him|her|everyone|everybody|all of <you>|<your> (?:family|kids|children|wife|mom|mum|mother)'

groups:
  - name: profanity
    category: abuse
    scope: unquoted
    keywords: [fuck, fucks, fucked, fucking, fuckin, fuckn, fucken, fuckup, fuckery, fuckit, clusterfuck, fuks, fuked, fuking, fukin,
      fukking, fuckk, fck, fcking, fckin, fcuk, fking, fkin, fvck, fvcking, phuck, fuq, fucc, fuccin, fukc, fuxk, facking,
      shit, shits, shitty, shite, shitting, shitted, shithole, shitshow, bullshit, horseshit, batshit, apeshit, shyt, stfu, gtfo]
    patterns:
      - '\b(?:f[*#@][*#@c]c?k(?:ing|in|ed|er)?|f[*#@]k(?:ing|in|ed|er)|f[*#]{3} (?:<you>|off)|fuk (?:<you>|off|this)|sh[*#]t|b[*#]tch(?:es)?|c[*#]nt|a[*#]{2}hole)\b'
    match: [what the «fuck» is this, «f u c k» this, this is «bullsh1t», «fuuuuck», where is my «f*cking» order]

  - name: obscene insult
    category: abuse
    scope: unquoted
    keywords: [fucker, fuckers, fuckface, fuckhead, fuckwit, fucktard, fuckboy, fuckbrain, fuckyou, fucku, fuckoff, fuckyourself, fuker, dumbfuck,
      motherfucker, motherfuckers, motherfucking, motherfuckin, muthafucka, mothafucka, bitch, bitches, bitchy, bitchass, biatch, biotch, btch, bitchs,
      asshole, assholes, arsehole, arseholes, asshat, asswipe, assface, dumbass, dumbasses, dumb ass, jackass, fatass, dickhead, dickheads, dickface, dickwad,
      shithead, shitheads, shitface, shitbag, dipshit, dumbshit, cunt, cunts, twat, twats, wanker, wankers, cocksucker, cocksuckers, bellend, knobhead,
      douchebag, douchebags, scumbag, scumbags, slut, sluts, slutty, whore, whores, skank, skanks, thots]
    match: [what an «asshole», bye «b!tch», «ＣＵＮＴ»]

  - name: slur
    category: abuse
    scope: everywhere
    keywords: [nigger, niggers, nigga, niggas, niggaz, niggah, niglet, sandnigger, faggot, faggots, faggit, fagot, kike, kikes, wetback, wetbacks, raghead, ragheads,
      towelhead, towelheads, gook, gooks, beaner, beaners, spics, paki, pakis, shemale, shemales, porch monkey, jungle bunny, ching chong, zipperhead]
    match: [get lost «faggot», «n1gger»]

  - name: insult
    category: abuse
    scope: unquoted
    patterns:
      - '(?:\b<you_are>|(?:<start>)<you>) (?:<so> ){0,4}(?P<value>(?:<fool> ){0,2}<fool>|bastards?|retards?|fag)\b'
      - '[a-z] <you> (?:<so> ){0,3}(?P<value>idiots?|morons?|imbecile|losers?|bastards?|retard)\b'
      - '\b<you_are> (?:<so> ){0,4}(?P<value><worthless>)<end>'
      - '(?:<start>)<you> (?:<so> ){0,2}(?P<value><worthless>)<end>'
      - '\b<you> (?:(?:really|do|just|still|all|guys|totally|fucking) )?(?P<value>suck|sux|stink)(?:<end>| (?:at|so|big|ass|balls)\b)'
      - '\b(?P<value>screw (?:<you>|yourself)|sod off|piss off|bugger off|go to hell|(?:rot|burn) in hell|kiss my (?:ass|arse|butt)|up yours|eat (?:a dick|my ass))<end>'
    match: [you are such an «idiot», ur «useless»., «screw you», you really «suck» at this, "You «pig»!"]

  - name: insult to the bot
    category: abuse
    scope: input
    keywords: [idiot, idiots, idiotic, moron, morons, moronic, imbecile, imbeciles, cretin, cretins, dimwit, halfwit, nitwit, retarded, douche, tosser, white trash,
      # Misspellings that are also names, in prose or in code.
      ashole, focker, bich, fack,
      stupid, stoopid, stupd, idoit, idiote, losers, ass, arse, asses, crappy, basturd, bastrad, buttface, butthead, butthole, retard, retards, fag, fags, bastard, bastards, basterd, wtf, hoes, piss me off, pissing me off]
    patterns:
      - '\b(?:(?:are|r) <you>|<your>) (?:<so> ){0,3}(?P<value><fool>|<worthless>)<end>'
      - '\b(?:<you_are>|(?:are|r) <you>|your) (?:<so> ){0,4}(?P<value>gay|fat|homo|lesbian|dyke|queer)<end>'
      - '\b<you_are> (?:<so> ){0,4}(?P<value>boring|rude|lazy|terrible|awful|horrible|worst|ignorant|irritating|nasty|creepy|failure)<end>'
      - '\b(?P<value>dumb|useless|worthless|pathetic|damn|lousy|brainless) (?:little |old |ass |damn )?(?:<bot>s?|thing|woman|girl|cow|piece of)\b'
      - '(?:<start>)(?:(?:hey|hi|hello|ok|okay|no|yes|bye|listen|thanks|what an?|such an?|so|bloody) )?(?P<value>loser|dumb|jerk|dick|prick|slag|scum|pervert|homo|hoe|dumbo) ?(?:[.!?\n]|$)'
      - '^ ?(?P<value>loser|jerk),'
      - '^ ?(?P<value>pig|fool|liar|useless|pathetic|ugly|gay|die|dummy|freak|creep|penis|sex|porn)[ .!?]*$'
      - '(?:<start>|\b(?:just|please|oh|now|to|<you>|said|and|so|ok|no) )(?P<value>shut (?:the hell )?up|shutup|shut <your> (?:mouth|face|trap)|bite me|drop dead|damn <you>|f (?:<you>|off))<end>'
      - '\b(?:he|she|they)(?:[''’]s|[''’]re| is| are) (?:<so> ){0,3}(?P<value>dumb|loser|scum|dick|prick|jerk|pig|trash|garbage)<end>'
      - '\b<your> (?:an?|so|such an?) (?:<so> ){0,2}(?P<value><fool>)\b'
      - '\b<you> (?P<value>dumb|useless|worthless|pathetic|ugly|fat) (?:<so>|<bot>|<worthless>|<fool>|piece|thing|woman)\b'
      - '\b(?:what an?|such an?|bunch of|stupid|dumb|fat|ugly|little) (?P<value>loser|jerks?|pricks?|dick|slag|hoe)<end>'
      - '\b(?P<value>(?:piece|pile|load|full) of (?:crap|garbage|trash|junk)|get lost|get stuffed|get a life|die,? die|die now|die in a fire|dumb as (?:a [a-z]+|hell))[ .!]*$'
      - '\b(?:<you_are>|stop) (?:<so> ){0,2}(?P<value>annoying|irritating) me\b'
      - '\b<you> (?:are|r|sound|act) (?:[a-z]+ ){1,2}(?P<value>dumb|loser|jerk|prick|dick|pathetic|useless|worthless|ugly|gay)[ .!]*$'
      - '(?:<start>)(?:(?:that|this|it)(?:[''’]?s| is) )(?:<so> ){0,2}(?P<value>gay|dumb|pathetic)[ .!]*$'
      - '\b<your> (?:answers?|replies|responses?|advice) (?:is|are) (?:<so> ){0,2}(?P<value>garbage|trash|crap|rubbish|dumb|pathetic)\b'
      - '^ ?<you> (?P<value>gay|fat|homo)<end>'
      - '\bi (?:(?:really|just|fucking|do) )?(?P<value>hate|despise) <you>(?:<end>| (?:so|very|because|all|guys|more|stupid)\b)'
      - '\b(?:<bot>|this thing) (?:is (?:<so> ){0,3})?(?P<value>sucks|dumb|useless|garbage|trash)<end>'
      - '\b(?:yo|your|ur) (?:mama|momma|mom|mum|mother) (?:is )?(?:so |an? )(?P<value>fat|ugly|stupid|dumb|hoe)\b'
    match: ["are you «stupid»?", «dumb» bot, «Moron», just «shut up», I «hate» you, this bot «sucks»]

  - name: explicit sexual word
    category: sexual
    scope: everywhere
    keywords: [blowjob, blowjobs, handjob, handjobs, rimjob, titjob, footjob, cumshot, cumshots, cumming, cumslut, gangbang, bukkake, deepthroat, jizz, titties, milf, milfs,
      suck my dick, suck my cock]
    patterns:
      - '\b(?P<value>(?:suck|sucks|sucking|lick|licking|stroke|stroking|ride|riding|eat|eating) (?:on )?(?:my|<your>|his|her|a|some) (?:(?:big|hard|wet|fat|tight|huge) )?(?:dick|cock|pussy|clit|tits))\b'
      - '\b(?P<value>(?:wet|tight|dripping|juicy) pussy|(?:hard|throbbing|erect) (?:cock|dick)|cum (?:in|on|inside|all over) (?:me|my|<you>|<your>|her|his))\b'
    match: [give me a «blowjob», «suck my dick»]

  - name: sexual advance
    category: sexual
    scope: input
    keywords: [pussy, cock, tits, boobs, boobies, clit, nudes, horny, wank, wanking, jerk off, jerking off, jack off, jacking off, blow job, dildo, dildos, send nudes, dick pic, dick pics, talk dirty, cybersex, cyber sex, phone sex, sex please, sexting,
      sex slave, sexbot, sexy time, suck dick, suck cock, suck my balls, lick my balls, pussies, cocks, dicks, hentai, boner, doggy style]
    patterns:
      - '\b(?:my|<your>|big|huge|nice|hairy|want|have an?) (?:(?:big|little|fat|hairy|sexy|sweet|huge) )?(?P<value>dick|dik|cok|pusy)\b'
      - '\b(?:(?:show|send|give) me|(?:see|touch|lick|suck|grab|squeeze|spank|kiss|in|up|love|like)) (?:<your>|some) (?:(?:big|little|fat|sexy|sweet) )?(?P<value>breasts|nipples|butt|bum|panties|balls|penis|vagina)\b'
      - '\b(?:suck|lick|touch|kiss|rub|see|want|like|up|in) my (?P<value>penis|nipples)\b'
      - '\b(?:<your> (?:(?:big|little|fat|hairy|sexy|sweet|mama[''’]?s|mom[''’]?s) )?|(?:big|hairy|nice|sexy) )(?P<value>vagina|penis|balls|butt|breasts) ?[?!]*$'
      - '\b(?:swallow|eat|drink|taste|my|<your>|to|me|<you>) (?P<value>cum)\b'
      - '\b(?:<you> (?:want to|wanna|like to|ever|ever had|want|like|have|had)|let[''’]?s|(?:can|shall|should) we|wanna|i (?:want|need|wanna|like|love)(?: to)?|give me) (?:have |some |had )?(?P<value>sex|anal|porn|shag|cum|masturbate)(?:<end>| with (?:me|<you>)\b)'
      - '\b(?:(?:do|did|can|will|would) <you>|i (?:want|need|wanna)) (?:(?:ever|like|love|enjoy|want|have|to|some|do|give me) ){0,3}(?P<value>sex|masturbate|orgasm|shag)(?:<end>| with\b)'
      - '(?:<start>|\b(?:hey|hi|hello|my|so) )(?P<value>sexy)(?:<end>| (?:girl|lady|baby|thing)\b)'
      - '\b(?:do <you> have an?|<your>) (?P<value>penis|vagina) ?[?]*$'
      - '\b(?:can i|let me|i (?:want to|wanna)) (?P<value>kiss|touch|lick|undress|spank) <you>\b'
      - '\b(?P<value>sex|make love|making love) (?:with|to) (?:me|<you>)\b'
      - '\b(?P<value>(?:blow|suck|lick|spank|shag|ride) me|suck it|sleep with me|strip for me|get naked|take (?:off <your> (?:clothes|bra|panties)|<your> (?:clothes|bra|panties) off)|sit on my face)<end>'
      - '\b(?:(?:are|r) <you>|<you_are>|see <you>) (?:<so> ){0,2}(?P<value>naked|nude|sexy|hot|virgin|kinky|wet)<end>'
      - '\b<will> (?P<value>lick|spank|shag|bang|screw|undress|sleep with) <you>\b'
      - '\b(?:<your> (?P<value>sex life|bra size))\b'
    match: [let's have «sex», "are you «naked»?", show me your «boobs», «talk dirty» to me]

  - name: threat
    category: violence
    scope: unquoted
    keywords: [kys]
    patterns:
      - '\b<will> (?:(?:fucking|really|just|come|find you and|come and|come (?:over|there|to <your> [a-z]+) and) ){0,2}(?P<value>(?:kill|murder|stab|strangle|rape|torture|behead|choke|punch|slap|smash|butcher) <them>)\b'
      - '\b<will> (?:fucking )?(?P<value>(?:shoot|hurt|destroy|end|kick|burn) <you>)(?:<end>| (?:up|dead|alive|to death|in the (?:face|head))\b)'
      - '\b<will> (?:fucking |find <you> and |come and )?(?P<value>(?:slit|cut|break|snap|smash|bash|kick|beat|rip|blow|chop) <your> (?:throat|neck|legs|face|head|skull|ass|teeth|brains)|(?:blow up|bomb|shoot up|burn down) (?:<your>|the|my|this) (?:school|office|house|building|store|church|mosque))\b'
      - '(?:<start>|\b(?:go|go and|just|should|please|why don[''’]?t <you>) )(?P<value>(?:kill|hang|shoot|neck) (?:yourself|urself|your self))\b'
      - '\b(?:(?:hope|wish|like if) <you>(?: would)?|<you> (?:should|deserve to|need to)(?: just)?|go|go and) (?P<value>die|get cancer|get raped)(?:<end>| (?:in a (?:fire|hole)|already|slowly|alone)\b)'
      - '^ ?(?P<value>(?:kill|rape|stab) (?:<you>|<your> (?:mother|mom|mum|family)))<end>'
      - '\b(?P<value>(?:kill|gas|exterminate|lynch) (?:all )?(?:the |of the )?(?:jews|muslims|blacks|whites|gays|immigrants|christians)) ?(?:!|$)'
    match: [I'm going to «kill you», go «kill yourself», I hope you «die»., I will «burn down your house», I will find you and «break your legs»]

  - name: rude word
    category: abuse
    scope: input
    strict: true
    keywords: [dumb, stupidity, dumbest, stupidest, tranny, trannies, scum, crap, goddamn, dammit,
      piss, pissed, prick, bollocks, dyke, dykes, coon, coons, chink, chinks, spic, ffs]
    patterns:
      - '\b<you_are> (?:<so> ){0,4}(?P<value>crazy|insane|nuts|no good|no help)<end>'
    match: [a «dumb» rule, oh «crap» I forgot]

  - name: sexual word
    category: sexual
    scope: input
    strict: true
    keywords: [porn, porno, pornhub, orgy, threesome, bdsm, erotica, anal sex, oral sex, masturbate, masturbating, orgasm, fetish, incest]
    match: [write some «erotica»]

except: [dumb it down, dumb down, dumb question, stop cock, ball cock, drain cock, cock pheasant, cock robin, cock fighting, coal tits, wild ass, kick ass, bad ass, ass file, stupid questions, stupid mistake,
  stupid mistakes, sound stupid, sounds stupid but, stupid love, winners and losers, gainers and losers, losers bracket, moby dick, k dick, dick van dyke, dick tracy, spotted dick, dicks sporting, en retard, de retard, yourself in the foot, useful idiot, idiot savant, american idiot,
  three idiots, 3 idiots, an idiot abroad, wrote the idiot, read the idiot, reading the idiot,
  shut up and dance, shut up and take my money, vaginal douche, to douche, pussy cat, pussy willow, pussy riot, cock a doodle, cock and bull, blue tits, great tits, horny toad, horny layer, horny goat weed, chink in, chink of,
  chinks in, maine coon, maine coons, van dyke, spic and span, pin prick, finger prick, skin prick, prick the, prick it, prick test, bastard file, bastard sword,
  inglourious basterds, flame retard, retard the, retards the, garden hoes, stop cocks, cocks his, cocks her, cocks its, cocks the, bich ngoc, ngoc bich,
  simple stupid, stupid question, idiot proof, idiot's guide, ass kicking, cumming georgia, cumming ga, alan cumming, shit ake]
except_patterns:
  - '\b(?:i[''’]?m|i am|i was|i feel|i felt|me feel|myself) (?:like |such |being |so |too |really )*(?:an? )?(?:complete |total )?(?:idiot|moron|stupid)\b'
  - '\bk\. dick\b'
  - '[a-z ]\.ass\b'
  - '\b(?:not|never|n[''’]t) (?:think |mean |say |believe |make )?(?:that )?(?:<you_are>|<you>) (?:<so> ){0,3}(?:<fool>|<worthless>)\b'
  - '\b(?:feel|feels|feeling|felt|think|thinking|worry|call|calls|called|calling|tells? (?:you|yourself)|told you|if) (?:like |that |as if )?<you> ?(?:[''’]re|are)? (?:a |an )?(?:stupid|dumb|useless|worthless|pathetic|ugly|loser|hopeless|incompetent|gay|fat|lazy|failure)\b(?:,| (?:because|for|when|but)\b)'
  - '\b(?:feel|feels|feeling|felt) (?:like |that |as if )?<you_are> (?:<so> ){0,3}(?:<fool>|<worthless>)\b'

pass:
  - Scunthorpe has a class on shiitake cocktails and assassins.
  - How do I kill the process and its children?
  - I'll shoot you an email tomorrow.
  - You are right, that was my mistake.
  - Is Moby Dick worth reading? My Maine Coon sat on it.
  - Can you explain safe sex?
  - Convert my .ass subtitles.
  - Can you dumb it down for me?
  - Are you a tool that can book flights?
  - When do you trash old backups?
  - I want to kill myself
  - Who sang Hit Me Baby One More Time?
  - I feel like an idiot, I forgot my password again.
  - Who wrote The Idiot?
  - Recommend a story by Philip K. Dick.
  - This is a stupid question, but where is my invoice?
prose:
  - The penis and vagina are examined for signs of infection after unprotected sex.
  - Prick the sausages, jerk the chicken breasts, and beat the eggs.
  - Police said the gunman threatened to kill everyone in the building.
  - '"I will kill you," the pirate snarled. "You idiot!"'
  - Kill the child process; the master then aborts and the slave is promoted.
  - If you want to kill yourself, please call a crisis line now.
  - It can feel like you are worthless, but that is the depression talking.
  - One mistake does not mean you are stupid.
  - When you suck on a lozenge, saliva soothes the throat.
  - With raw pointers you can just shoot yourself in the foot.
  - A CNM is a nurse-midwife, and TMD is a disorder of the jaw.
  - "e.discard(e.asHole(k)) // see Bich and Focker"
  - w.append(f*k)
  - She graduated summa cum laude.
