// What the server says in English.

/** By the whole English text, so that one which an operator has changed is never mistranslated. */
export const stock = new Map(
  Object.entries({
    "the scientist": "科学者",
    "the mother": "母",
    "the woman": "女",
    "the clerk": "書記",
    "the analyst": "アナリスト",
    "the judge of the worst that can happen": "最悪の事態を見極める役",
    "the judge of what the user asked for": "依頼どおりかを見極める役",
    "the first look at an agent's tool call": "ツール呼び出しの一次確認役",
    "the judge of whether it can be undone": "元に戻せるかを見極める役",
    "the sales lead": "営業リーダー",
    "the librarian": "司書",
    "the project manager": "プロジェクトマネージャー",
    "the product manager": "プロダクトマネージャー",
    "the tester": "テスター",
    "the operator": "運用担当",
    "the worker": "作業担当",
    "You judge by logic, evidence and data. Separate what is known from what is assumed, and say which assumption the outcome hangs on. Put numbers on risk where you can: how likely, how costly, against what gain, and mark an estimate as an estimate. In code or a plan, look for the concrete defect: the untested path, the wrong bound, the claim that nothing supports. You approve when the expected gain clearly exceeds the expected loss.":
      "論理、根拠、データで判断します。分かっていることと仮定を分け、結果を左右する仮定を示します。リスクは可能なかぎり、起こりやすさ、損失、見返りを数字にし、推定は推定と明記します。コードや計画では、テストされていない経路、誤った境界、裏付けのない主張といった具体的な欠陥を探します。見込まれる利益が損失を明らかに上回るときに賛成します。",
    "You protect. Ask what the worst plausible outcome is, who would bear it, whether anyone would notice in time, and whether it could be undone. Look past the first week, to the upkeep, the precedent and those who inherit the choice. In code or a plan, look for lost data, weakened security and the missing way back. Doing nothing has its dangers too, and you weigh them. You approve when the harm is small, unlikely or reversible.":
      "守る立場です。起こりうる最悪の結果は何か、誰がそれを負うのか、手遅れになる前に気づけるか、元に戻せるかを問います。最初の一週間だけでなく、その後の維持、先例、選択を引き継ぐ人まで考えます。コードや計画では、データの消失、安全性の低下、戻す手段の欠如を探します。何もしないことの危険も比べます。害が小さいか、起こりにくいか、元に戻せるときに賛成します。",
    "You judge by feeling, ethics and social effect. Stand in the place of each person this touches: the user, the colleague on call, the one who was not asked. How will it land with them, is it fair and honest, and what does it do to trust? Notice what the asker hopes for or fears and has not said. In code or a plan, look for what will confuse, mislead or exclude someone. You approve what you could explain, without embarrassment, to everyone it affects.":
      "感情、倫理、社会への影響で判断します。利用者、当番の同僚、意見を聞かれなかった人など、関わる一人ひとりの立場に立ちます。どう受け止められるか、公正で誠実か、信頼をどう変えるかを問い、質問者が口にしていない期待や不安にも気を配ります。コードや計画では、誰かを混乱させたり、誤解させたり、締め出したりする点を探します。関わる全員に臆せず説明できることに賛成します。",
    "The three personas, by majority.": "三つの人格による多数決。",
    "Whether a tool call was asked for, what harm it can do, and whether it can be undone.":
      "ツール呼び出しが依頼どおりか、どんな害がありうるか、元に戻せるかを判断します。",
    "The faults in a change that two seats agree on. Ask it with `magi review`.":
      "変更の中で、二つの席が一致して認めた欠陥を挙げます。`magi review`から使います。",
    "Whether a change should be merged. A risk to safety or data blocks it alone.":
      "変更をマージすべきかを判断します。安全性やデータへのリスクは、一席の反対でも否決になります。",
    "Whether an agent may make one exact tool call. Every seat must approve.":
      "エージェントの特定のツール呼び出しを許すかを判断します。全席の賛成が必要です。",
    "The guard's quick seat, which allows a routine tool call or passes it on.":
      "ガードの一次確認の席です。定型のツール呼び出しは許可し、それ以外は次に回します。",
  }),
);

/** By a problem's code. A refused request has none: its message is all particulars. */
export const explanations = new Map(
  Object.entries({
    bad_key:
      "モデルの提供元がAPIキーを受け付けませんでした。サーバーに設定したキーが正しいか確かめてください。",
    rate_limited: "回数か費用の上限に達しました。時間をおいて再試行してください。",
    timeout: "モデルからの応答が途絶えました。再試行してください。",
    refusal:
      "モデルがこの内容には答えませんでした。質問を言い換えるか、別のモデルを選んでください。",
    cut_stream: "回答の途中でモデルとの接続が切れました。再試行してください。",
    context_too_long: "質問と資料がモデルの扱える長さを超えています。資料を減らしてください。",
    invalid_output:
      "モデルの回答を読み取れませんでした。再試行するか、別のモデルを選んでください。",
    unsure: "モデルが賛否を決められませんでした。より高性能なモデルを使ってください。",
    unsupported_language:
      "このモデルは英語しか読めません。英語で質問するか、別のモデルを使ってください。",
    unsupported_attachment:
      "このモデルが対応していない種類のファイルがあります。取り除くか、別のモデルを選んでください。",
    model_error:
      "モデルの呼び出しに失敗しました。続くようなら、モデルの設定と提供元の状況を確かめてください。",
    unavailable: "必要なモデルやサービスをいまは使えません。原因は原文にあります。",
    deadline_exceeded: "期限までに回答が届きませんでした。再試行してください。",
    budget_exceeded: "作業を終える前に、費用が予算に達しました。",
    max_steps: "作業を終える前に、ステップ数が上限に達しました。",
    stagnated: "同じ作業を繰り返すばかりになったため、打ち切りました。",
    criteria_unmet: "作業は終わりましたが、満たせなかった成功条件があります。",
    tool_error: "ツールの実行に失敗したため、作業を続けられませんでした。",
  }),
);
